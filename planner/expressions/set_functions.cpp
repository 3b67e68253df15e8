#include "planner/algebra/shapes.h"
#include "planner/expressions/calls.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

bool is_set_function(const ast::Call& node) {
  return (node.name.schema.empty() || node.name.schema == "pg_catalog") && !find_set_functions(node.name.name).empty();
}

SetCall ExpressionBinder::bind_set_call(const ast::Call& node, std::span<const ast::Expr> operands, size_t position) {
  const std::string& name = node.name.name;
  if (node.star || node.distinct || node.filter || node.over || !node.order_by.empty()) {
    throw error_at(position, sqlstate::kWrongObjectType, "{} is not an aggregate or window function", name);
  }
  std::vector<Typed> arguments = bind_all(operands);
  const SetFunction* function = choose_overload(find_set_functions(name), name, arguments, position);
  return {function, coerce_arguments(context_, *function, std::move(arguments))};
}

Expr ExpressionBinder::bind_set_function(const ast::Call& node, const ast::Expr& syntax) {
  SetCall call = bind_set_call(node, syntax.operands, syntax.position);
  if (!clause_.allows_set_functions) {
    throw error_at(syntax.position, sqlstate::kFeatureNotSupported, "set-returning functions are not allowed in {}",
                   clause_.name.empty() ? "this place" : clause_.name)
        .with_hint("Move the function to a LATERAL item of FROM.");
  }
  if (call.function->columns.size() != 1) {
    throw unsupported("a function with several columns in an expression", "Call it in FROM.").at(syntax.position);
  }
  return add_subquery(context_, {.kind = Subquery::Kind::SetCall, .rows = unit_row(), .function = call.function},
                      std::move(call.arguments), call.function->columns[0].type);
}

}  // namespace freshet::planner
