#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/expressions/calls.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

bool is_set_function(const ast::Call& node) {
  return may_be_built_in(node.name) && !find_set_functions(node.name.name).empty();
}

bool is_record_function(const ast::Call& node) {
  return is_set_function(node) && find_set_functions(node.name.name)[0]->columns.size() > 1;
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

NamedValues ExpressionBinder::bind_set_function(const ast::Call& node, const ast::Expr& syntax) {
  SetCall call = bind_set_call(node, syntax.operands, syntax.position);
  if (!clause_.allows_set_functions) {
    throw error_at(syntax.position, sqlstate::kFeatureNotSupported, "set-returning functions are not allowed in {}",
                   clause_.name.empty() ? "this place" : clause_.name)
        .with_hint("Move the function to a LATERAL item of FROM.");
  }
  Expr value = add_subquery(context_, {.kind = Subquery::Kind::SetCall, .rows = unit_row(), .function = call.function},
                            std::move(call.arguments), {});
  NamedValues columns;
  for (const Field& field : call.function->columns) {
    value.type = field.type;
    value.value = integer(static_cast<int32_t>(columns.size())).value;
    columns.emplace_back(value, field.name);
  }
  return columns;
}

}  // namespace freshet::planner
