#include "planner/planner.h"

#include "planner/statements/ddl/ddl.h"
#include "planner/statements/statements.h"
#include "planner/statements/subscribe.h"

namespace freshet {
namespace {

using Action = decltype(planned::Statement::action);

Action choose_action(planner::Context& context, const ast::Statement& statement) {
  return std::visit(Overloaded{
                        [&](const auto& syntax) -> Action { return planner::plan_action(context, syntax); },
                        [&](const ast::Copy& syntax) -> Action {
                          if (syntax.subscribe) return planner::plan_copy_subscription(context, syntax);
                          if (syntax.from) return planner::plan_copy_from(context, syntax);
                          return planner::plan_copy_to(context, syntax);
                        },
                        [&](const ast::CreateTableAs& syntax) -> Action {
                          if (auto create = planner::plan_create_table_as(context, syntax)) return std::move(*create);
                          return planned::ChangeCatalog{.tag = "CREATE TABLE AS"};
                        },
                    },
                    statement.node);
}

/// No other statement is both run with values and forgotten afterwards.
bool takes_placeholders(const ast::Statement& statement) {
  return is_any_of<ast::Query, ast::Insert, ast::Update, ast::Delete, ast::Explain, ast::DeclareCursor,
                   ast::CreateTableAs>(statement);
}

/// Only these are run often enough for a cached plan to matter. The WITH of a write is bound again for each sequel.
bool lifts_literals(const ast::Statement::Node& node) {
  return std::visit(Overloaded{[](const ast::Query&) { return true; },
                               [](const ast::Insert& insert) { return insert.with.tables.empty(); },
                               [](const ast::Update& update) { return update.with.tables.empty(); },
                               [](const ast::Delete& deletion) { return deletion.with.tables.empty(); },
                               [](const auto&) { return false; }},
                    node);
}

/// The plans of a statement, which share its parameters.
std::vector<plan::Node*> plans_of(auto& action) {
  std::vector<plan::Node*> plans;
  if constexpr (requires { action.rows; }) plans.push_back(&action.rows);
  if constexpr (requires { action.on_conflict; }) {
    if (action.on_conflict && action.on_conflict->update) plans.push_back(&action.on_conflict->update->rows);
  }
  if constexpr (requires { action.returning; }) {
    if (action.returning) plans.push_back(&action.returning->rows);
  }
  return plans;
}

std::vector<planned::Parameter> collect_parameters(const planner::Context& context, Action& action) {
  const std::vector<plan::Node*> plans = std::visit([](auto& chosen) { return plans_of(chosen); }, action);
  plan::Node all{.op = plan::Union{}};
  for (plan::Node* root : plans) all.inputs.push_back(std::move(*root));
  std::vector<planned::Parameter> parameters = context.literals.collect(all);
  for (size_t i = 0; i < plans.size(); ++i) *plans[i] = std::move(all.inputs[i]);
  return parameters;
}

}  // namespace

planned::Statement plan_statement(const ast::Statement& statement, std::string_view sql, const Catalog& catalog,
                                  const SessionFacts& session, const DeclaredTypes& declared) {
  planner::Context context{
      .catalog = catalog, .text = sql.substr(statement.begin, statement.end - statement.begin), .session = session};
  if (declared) {
    context.placeholders = {*declared, takes_placeholders(statement)};
  } else if (lifts_literals(statement.node)) {
    context.literals.enable();
  }
  context.binds_stored_expression = is_any_of<ast::CreateRelation, ast::AddColumns>(statement);
  planned::Statement result{.action = choose_action(context, statement)};
  result.parameter_types = context.placeholders.types();
  if (context.placeholders.has_postponed())
    return plan_statement(statement, sql, catalog, session, result.parameter_types);
  result.parameters = collect_parameters(context, result.action);
  result.origins = std::move(context.origins);
  result.accesses = std::move(context.accesses);
  result.notices = std::move(context.notices);
  return result;
}

}  // namespace freshet
