#include <algorithm>
#include <limits>

#include "functions/arrays/array.h"
#include "functions/text_form.h"
#include "planner/expressions/calls.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

Expr array_subscript(Context& context, Typed value) {
  if (!can_coerce(value.type(), TypeId::Int32, CastContext::Assignment)) {
    throw error_at(value.position, sqlstate::kDatatypeMismatch, "array subscript must have type integer");
  }
  return coerce(context, std::move(value), TypeId::Int32);
}

Expr jsonb_subscript(Context& context, Typed value) {
  if (!converts_implicitly(value.type(), TypeId::Text) && !converts_implicitly(value.type(), TypeId::Int32)) {
    throw error_at(value.position, sqlstate::kDatatypeMismatch, "subscript type {} is not supported", value.type_name())
        .with_hint("A subscript of jsonb is an integer or text.");
  }
  return coerce(context, std::move(value), TypeId::Text);
}

/// Converts `left` and `array` for `test`, the operator's call on `left` and an element.
Expr compare_with_elements(ExpressionBinder& binder, const Expr& test, Typed left, Typed array, bool wanted) {
  Context& context = binder.context();
  const std::string& name = test.function->name;
  const Signature parameters = test.function->parameters;
  const size_t position = left.position;
  if (name == (wanted ? "=" : "<>")) {
    const TypeId type = converts_implicitly(parameters[0], parameters[1]) ? parameters[1] : parameters[0];
    return call("$equals_any",
                list_of(coerce(context, std::move(left), type), coerce(context, std::move(array), array_of(type))));
  }
  std::vector<Typed> arguments = list_of(Typed{Expr::constant(Value::text(name))}, Typed{boolean(wanted)},
                                         Typed{coerce(context, std::move(left), parameters[0])},
                                         Typed{coerce(context, std::move(array), array_of(parameters[1]))});
  return binder.apply_function("$gives_for_any", std::move(arguments), position);
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Array&, const ast::Expr& syntax) {
  return bind_array(syntax.operands, std::nullopt, syntax.position);
}

Expr ExpressionBinder::bind_array(std::span<const ast::Expr> elements, std::optional<TypeId> type, size_t position) {
  if (elements.empty()) {
    if (type) return Expr::constant(parse_value(array_of(*type), "{}"));
    throw error_at(position, sqlstate::kIndeterminateDatatype, "cannot determine type of empty array")
        .with_hint("Cast it, as in ARRAY[]::integer[].");
  }
  // With its literals left in place, a constant array is built once rather than for each row.
  Clause clause = clause_;
  clause.lifts_literals = false;
  std::vector<Typed> values = ExpressionBinder(context_, scope_, clause).bind_all(elements);
  for (Typed& value : values) {
    if (is_array(value.type())) throw functions::multidimensional_array().at(value.position);
    if (!type) continue;
    check_cast(value, *type, value.position);
    value.expr = coerce(context_, {std::move(value.expr), value.position}, *type);
  }
  Unified unified = unify(context_, std::move(values), "ARRAY");
  return construct_array(context_, unified.type.id, std::move(unified.values));
}

Expr ExpressionBinder::bind_node(const ast::Subscript& node, const ast::Expr& syntax) {
  std::vector<Typed> operands = bind_all(syntax.operands);
  const Type type = operands[0].expr.type;
  if (type.id == TypeId::Jsonb) {
    if (node.slice) {
      throw error_at(syntax.position, sqlstate::kDatatypeMismatch, "jsonb subscript does not support slices");
    }
    return call("$subscript", list_of(std::move(operands[0].expr), jsonb_subscript(context_, std::move(operands[1]))));
  }
  if (!is_array(type.id) && !is_vector(type.id)) {
    throw error_at(operands[0].position, sqlstate::kDatatypeMismatch,
                   "cannot subscript type {} because it does not support subscripting", operands[0].type_name());
  }
  auto next = operands.begin();
  const auto bound = [&] { return array_subscript(context_, std::move(*++next)); };
  const bool counts_from_zero = is_vector(type.id);
  const TypeId element = counts_from_zero ? vector_element(type.id) : element_of(type.id);
  std::vector<Expr> arguments =
      list_of(coerce(context_, std::move(*next), counts_from_zero ? type.id : array_of(as_parameter(element))));
  arguments.push_back(!node.slice || node.has_lower ? bound() : integer(counts_from_zero ? 0 : 1));
  if (node.slice) arguments.push_back(node.has_upper ? bound() : integer(std::numeric_limits<int32_t>::max()));
  Expr result = call(node.slice ? "$slice" : "$subscript", std::move(arguments));
  result.type = {node.slice ? array_of(element) : element, type.precision, type.scale};
  return result;
}

Expr ExpressionBinder::bind_node(const ast::ArrayComparison& node, const ast::Expr& syntax) {
  Typed left = bind(syntax.operands[0]);
  Typed array = bind(syntax.operands[1]);
  if (is_vector(array.type())) array.expr = coerce(context_, array, array_of(vector_element(array.type())));
  if (!is_array(array.type()) && array.type() != TypeId::Unknown) {
    throw error_at(syntax.position, sqlstate::kWrongObjectType, "op ANY/ALL (array) requires array on right side");
  }
  const bool negated = node.operator_name.starts_with("!~~");
  const Expr test = apply_operator(std::string_view(node.operator_name).substr(negated ? 1 : 0),
                                   {null_of(left.type()), left.position},
                                   {null_of(element_of(array.type())), array.position}, syntax.position);
  if (test.type.id != TypeId::Bool) {
    throw error_at(syntax.position, sqlstate::kWrongObjectType,
                   "op ANY/ALL (array) requires operator to yield boolean");
  }
  if (is_array(test.function->parameters[1])) throw functions::multidimensional_array().at(array.position);
  // ALL holds unless the operator is false for some element.
  Expr found = compare_with_elements(*this, test, std::move(left), std::move(array), node.all == negated);
  return node.all ? negate(std::move(found)) : std::move(found);
}

}  // namespace freshet::planner
