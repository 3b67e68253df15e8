#include "planner/statements/ddl/meaning.h"

#include <algorithm>

#include "common/archive.h"
#include "planner/binder/query.h"
#include "planner/expressions/sql_functions.h"
#include "planner/statements/ddl/columns.h"
#include "planner/statements/ddl/connector_link.h"

namespace freshet::planner {
namespace {

std::string without_names(Node rows) {
  bottom_up(rows, [](Node& node) {
    for (Field& field : node.schema) field.name.clear();
  });
  return to_bytes(rows);
}

/// The parts of a bound statement that lie outside its plan.
std::string parts_aside(const Context& context) {
  std::string bytes;
  for (const Subquery& subquery : context.subqueries) {
    bytes += to_bytes(subquery.kind, without_names(subquery.rows), subquery.test);
  }
  for (const auto& [id, rows] : context.common_rows) bytes += to_bytes(id, without_names(rows));
  return bytes;
}

Meaning bind_view(Context& context, const ast::CreateView& syntax) {
  const BoundQuery query = bind_query(context, *syntax.query);
  Meaning meaning{to_bytes(without_names(query.rows), query.sort, parts_aside(context))};
  for (size_t i = 0; i < query.visible_columns(); ++i) {
    meaning.columns.push_back(i < syntax.columns.size() ? syntax.columns[i].text : query.rows.schema[i].name);
  }
  return meaning;
}

Meaning bind_columns(Context& context, const ast::CreateRelation& syntax, const Relation& stored) {
  // In no schema, so that the names of its keys are not taken by itself.
  Relation relation{.id = stored.id, .kind = stored.kind, .schema_name = "", .name = stored.name};
  define_columns(context, syntax, relation);
  std::vector<std::string> parts;
  for (const Check& check : relation.checks) parts.push_back(to_bytes(check.condition));
  std::ranges::sort(parts);
  for (const ColumnRule& rule : relation.rules) parts.push_back(to_bytes(rule.default_value, rule.generated));
  return {to_bytes(parts)};
}

}  // namespace

Meaning meaning_of(const Relation& relation, const Catalog& catalog, const SessionFacts& session,
                   std::map<size_t, std::string>* spellings) {
  Context context{.catalog = catalog, .text = relation.definition, .session = session};
  context.definitions.spellings = spellings;
  if (relation.is_view()) context.lifetime = Lifetime::Maintained;
  const Expansion expansion(context, relation);
  const ast::Statement::Node& syntax = expansion.statement().node;
  if (const auto* view = std::get_if<ast::CreateView>(&syntax)) return bind_view(context, *view);
  if (const auto* create = std::get_if<ast::CreateRelation>(&syntax)) return bind_columns(context, *create, relation);
  if (const auto* sink = std::get_if<ast::CreateSink>(&syntax)) return {without_names(bind_sink(context, *sink))};
  return {};  // The query of CREATE TABLE AS is history.
}

Meaning meaning_of(const SqlFunction& function, const Catalog& catalog, const SessionFacts& session) {
  Context context{.catalog = catalog, .text = function.definition, .session = session};
  const Expansion expansion(context, function);
  const Expr body = bind_function_body(context, function, std::get<ast::CreateFunction>(expansion.statement().node));
  return {to_bytes(body, parts_aside(context))};
}

}  // namespace freshet::planner
