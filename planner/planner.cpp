#include "planner/planner.h"

#include "planner/statements/statements.h"

namespace freshet {
namespace {

using Action = decltype(planned::Statement::action);

Action choose_action(planner::Context& context, const ast::Statement& statement) {
  const auto refuse = [&](std::string_view what, const char* hint) {
    return unsupported(what, hint).at(statement.begin);
  };
  return std::visit(
      Overloaded{
          [&](const auto& syntax) -> Action { return planner::plan_action(context, syntax); },
          [&](const ast::Copy& syntax) -> Action {
            if (syntax.from) return planner::plan_copy_from(context, syntax);
            return planner::plan_copy_to(context, syntax);
          },
          [&](const ast::CreateTableAs&) -> Action {
            throw refuse("CREATE TABLE AS", "Use CREATE TABLE and then INSERT ... SELECT, or CREATE VIEW.");
          },
          [&](const ast::CreateIndex&) -> Action {
            throw refuse("CREATE INDEX", "Rows are found quickly by a table's primary key or a view's GROUP BY.");
          },
          [&](const ast::Truncate&) -> Action { throw refuse("TRUNCATE", "Use DELETE."); },
      },
      statement.node);
}

/// Only these are run often enough for a cached plan to matter.
bool lifts_literals(const ast::Statement::Node& node) {
  return std::holds_alternative<ast::Query>(node) || std::holds_alternative<ast::Insert>(node) ||
         std::holds_alternative<ast::Update>(node) || std::holds_alternative<ast::Delete>(node);
}

}  // namespace

planned::Statement plan_statement(const ast::Statement& statement, std::string_view sql, const Catalog& catalog,
                                  std::string_view time_zone) {
  planner::Context context{
      .catalog = catalog, .text = sql.substr(statement.begin, statement.end - statement.begin), .time_zone = time_zone};
  if (lifts_literals(statement.node)) context.literals.enable();
  planned::Statement result{.action = choose_action(context, statement)};
  std::visit(
      [&](auto& action) {
        if constexpr (requires { action.rows; }) result.parameters = context.literals.collect(action.rows);
      },
      result.action);
  result.notices = std::move(context.notices);
  return result;
}

}  // namespace freshet
