// Subscriptions, cursors and prepared statements.

#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

ast::StatementPtr nested(ast::Statement::Node node, const Rule* rule) {
  return share(ast::Statement{std::move(node), first(rule).position, last(rule).end()});
}

}  // namespace

ast::Subscribe subscribe(G::SubscribeContext* rule) {
  return {qualified_name(rule->qualifiedName()), with_options(rule->withOptions())};
}

/// Every cursor is INSENSITIVE and NO SCROLL.
ast::DeclareCursor Builder::declare_cursor(G::DeclareCursorContext* rule) {
  auto* rows = rule->query();
  return {.name = identifier(rule->identifier()),
          .binary = !rule->BINARY().empty(),
          .hold = rule->WITH() != nullptr,
          .statement = rows ? nested(query(rows->withClause(), rows->queryBody()), rows)
                            : nested(subscribe(rule->subscribe()), rule->subscribe())};
}

ast::Fetch fetch(G::FetchContext* rule) {
  ast::Fetch result{.cursor = identifier(rule->identifier()), .move = rule->MOVE() != nullptr};
  if (rule->ALL()) result.count = std::nullopt;
  if (auto* count = rule->INTEGER()) {
    result.count = integer_value(token(count));
    if (result.count == 0) {
      throw unsupported("a count of 0", "A cursor moves only forward; keep the last row in the client.")
          .at(token(count).position);
    }
  }
  return result;
}

ast::Prepare Builder::prepare(G::PrepareContext* rule) {
  ast::Prepare result{identifier(rule->identifier())};
  for (auto* type : rule->typeName()) result.parameter_types.push_back(type_name(type));
  result.statement = nested(data_statement(rule->dataStatement()), rule->dataStatement());
  return result;
}

}  // namespace freshet::syntax
