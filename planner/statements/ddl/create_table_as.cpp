#include "planner/statements/ddl/ddl.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {

std::optional<planned::CreateTableAs> plan_create_table_as(Context& context, const ast::CreateTableAs& syntax) {
  std::optional<Relation> table = new_relation(context, RelationKind::Table, syntax.name, syntax.if_not_exists);
  if (!table) return std::nullopt;
  if (!syntax.options.empty()) throw unknown_option(syntax.options[0], "A table takes no options.");

  BoundQuery query = bind_query(context, *syntax.query);
  name_columns(query, syntax.columns, "CREATE TABLE AS");
  table->visible_columns = static_cast<uint32_t>(query.visible_columns());
  for (const Field& field : std::span(query.rows.schema).first(table->visible_columns)) {
    table->columns.push_back({field.name, field.type});
  }
  table->rules.resize(table->visible_columns);
  Node rows = syntax.with_data ? std::move(query).finish(context) : values({}, table->columns);
  add_row_number(*table);
  return planned::CreateTableAs{std::move(*table), plan_once(context, std::move(rows))};
}

}  // namespace freshet::planner
