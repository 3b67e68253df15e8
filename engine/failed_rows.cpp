#include "engine/failed_rows.h"

#include <fmt/core.h>

#include "engine/system_relations.h"

namespace freshet {

std::optional<Notice> check_failed_rows(const Relation& view, const RelationState& state, const Rights& reader) {
  std::optional<Notice> warning;
  for_each_error(state, [&](const std::vector<Value>& error) {
    const auto text = [&](size_t column) { return error[column].as<String>().view(); };
    const bool is_owner = reader.owns(view.permissions);
    const std::string cause = is_owner ? fmt::format(": {}", text(1)) : "";
    const std::string hint =
        is_owner ? "freshet.view_errors lists the rows." : "The view's owner finds the rows in freshet.view_errors.";
    if (view.fail_on_error) {
      throw Error(text(0), fmt::format("a row failed in view \"{}\"{}", view.name, cause))
          .with_detail(is_owner ? fmt::format("The input was {}.", text(2)) : "")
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
