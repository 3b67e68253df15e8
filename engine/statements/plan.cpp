#include "engine/statements/plan.h"

#include <algorithm>

#include "engine/commit/epoch_rules.h"
#include "engine/statements/setting_definitions.h"
#include "engine/system_relations.h"

namespace freshet {
namespace {

/// Fills in a Plan, by the kind of its statement.
class Survey {
 public:
  Survey(Plan& plan, const Catalog& catalog) : plan_(plan), catalog_(catalog) {}

  void operator()(const planned::Select& select) {
    reads(select.rows);
    returns(select.rows.schema);
    plan_.reads_clock_filter = reads_clock_filter(select.rows, catalog_);
  }

  void operator()(const planned::Insert& insert) {
    if (insert.on_conflict && insert.on_conflict->update) reads(insert.on_conflict->update->rows);
    writes(insert);
  }

  void operator()(const planned::Update& update) { writes(update); }
  void operator()(const planned::Delete& deletion) { writes(deletion); }
  void operator()(const planned::CopyTo& copy) { reads(copy.rows); }
  void operator()(const planned::CreateTableAs& create) { reads(create.rows); }
  void operator()(const planned::DeclareCursor& cursor) { std::visit(*this, cursor.query); }

  void operator()(const planned::Explain& explain) {
    if (explain.analyze && !explain.view) reads(explain.rows);
    returns_text({"QUERY PLAN"});
  }

  void operator()(const planned::Subscribe& subscribe) {
    if (!subscribe.copy) returns(subscribe.columns);
  }

  void operator()(const planned::ShowSetting& show) {
    if (show.name == "all") return returns_text({"name", "setting", "description"});
    const SettingDefinition* definition = find_setting(show.name);
    returns_text({definition != nullptr ? definition->name : std::string_view(show.name)});
  }

  void operator()(const auto& /*other*/) {}

 private:
  void writes(const auto& write) {
    reads(write.rows);
    if (!write.returning) return;
    reads(write.returning->rows);
    returns(write.returning->rows.schema);
  }

  void reads(const plan::Node& rows) {
    for (RelationPtr& relation : upstream_relations(rows, catalog_)) {
      if (relation->is_view() && std::ranges::count(plan_.views, relation) == 0)
        plan_.views.push_back(std::move(relation));
    }
  }

  void returns(const Schema& schema) {
    const std::vector<planned::ColumnOrigin>& origins = plan_.statement.origins;
    ResultColumns columns;
    for (size_t i = 0; i < schema.size(); ++i) {
      const planned::ColumnOrigin origin = origins.size() == schema.size() ? origins[i] : planned::ColumnOrigin();
      columns.push_back({schema[i].name, schema[i].type, origin.relation, origin.column});
    }
    plan_.columns = std::make_shared<const ResultColumns>(std::move(columns));
  }

  void returns_text(std::initializer_list<std::string_view> names) {
    ResultColumns columns;
    for (const std::string_view name : names) columns.push_back({std::string(name), TypeId::Text});
    plan_.columns = std::make_shared<const ResultColumns>(std::move(columns));
  }

  Plan& plan_;
  const Catalog& catalog_;
};

}  // namespace

Plan::Plan(planned::Statement planned, const Catalog& catalog)
    : statement(std::move(planned)), catalog_version(catalog.version()) {
  std::visit(Survey(*this, catalog), statement.action);
}

bool same_result(const ResultColumnsPtr& a, const ResultColumnsPtr& b) {
  if (a == b) return true;
  const auto same = [](const ResultColumn& x, const ResultColumn& y) { return x.name == y.name && x.type == y.type; };
  return a != nullptr && b != nullptr && std::ranges::equal(*a, *b, same);
}

Error result_has_changed() {
  Error error(sqlstate::kFeatureNotSupported, "cached plan must not change result type");
  error.hint = "Prepare the statement again.";
  error.routine = "RevalidateCachedQuery";  // By this, JDBC and asyncpg know to do so.
  return error;
}

}  // namespace freshet
