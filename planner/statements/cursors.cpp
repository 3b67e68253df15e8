#include "planner/statements/statements.h"

namespace freshet::planner {

planned::DeclareCursor plan_action(Context& context, const ast::DeclareCursor& syntax) {
  planned::DeclareCursor cursor{.name = syntax.name.text, .binary = syntax.binary, .hold = syntax.hold};
  if (const auto* query = std::get_if<ast::Query>(&syntax.statement->node)) {
    cursor.query = plan_action(context, *query);
  } else {
    cursor.query = plan_action(context, std::get<ast::Subscribe>(syntax.statement->node));
  }
  return cursor;
}

planned::Fetch plan_action(Context&, const ast::Fetch& syntax) {
  return {syntax.cursor.text, syntax.move, syntax.count};
}

planned::CloseCursor plan_action(Context&, const ast::CloseCursor& syntax) {
  return {syntax.name ? std::optional(syntax.name->text) : std::nullopt};
}

}  // namespace freshet::planner
