#include "engine/failed_rows.h"

#include <fmt/core.h>

#include "engine/system_relations.h"

namespace freshet {

bool may_see_inputs(const Relation& view, const Catalog& catalog, const Rights& reader) {
  if (reader.is_superuser()) return true;
  if (!reader.owns(view.permissions)) return false;
  try {
    // Its plan also scans what lies behind views that are not materialized, and the owner may since have lost an input.
    for (const RelationId input : plan::scanned_relations(*view.query)) {
      const RelationPtr relation = catalog.find(input);
      reader.require(Privilege::Select, relation->versions_of ? *catalog.find(*relation->versions_of) : *relation);
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

void require_running(const Relation& view) {
  if (view.stopped.empty()) return;
  throw Error(sqlstate::kConfigurationLimitExceeded,
              fmt::format("view \"{}\" was stopped: {}", view.name, view.stopped))
      .with_hint("Drop it with all that reads it. Create it again with less state, or once the quota is higher.");
}

std::optional<Notice> check_failed_rows(const Relation& view, const RelationState& state, const Catalog& catalog,
                                        const Rights& reader) {
  require_running(view);
  std::optional<Notice> warning;
  for_each_error(state, [&](const std::vector<Value>& error) {
    const auto text = [&](size_t column) { return error[column].as<String>().view(); };
    const bool is_told = may_see_inputs(view, catalog, reader);
    const std::string cause = is_told ? fmt::format(": {}", text(1)) : "";
    const std::string hint =
        is_told ? "freshet.view_errors lists the rows." : "The view's owner finds the rows in freshet.view_errors.";
    if (view.fail_on_error) {
      throw Error(text(0), fmt::format("a row failed in view \"{}\"{}", view.name, cause))
          .with_detail(is_told ? fmt::format("The input was {}.", text(2)) : "")
          .with_hint(hint);
    }
    warning = {Notice::Severity::Warning, sqlstate::kWarning,
               fmt::format("view \"{}\" leaves out rows that failed{}", view.name, cause), hint};
    return false;
  });
  return warning;
}

std::vector<RelationPtr> views_behind(const RelationPtr& relation, const Catalog& catalog) {
  if (!relation->is_view()) return {};
  std::vector<RelationPtr> views = upstream_relations(*relation->query, catalog);
  std::erase_if(views, [](const RelationPtr& input) { return !input->is_view(); });
  views.insert(views.begin(), relation);
  return views;
}

}  // namespace freshet
