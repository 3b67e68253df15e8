#include "planner/expressions/expression_binder.h"
#include "planner/expressions/overloads.h"
#include "planner/expressions/type_names.h"

namespace freshet::planner {
namespace {

Expr or_null_on_error(Expr call) {
  const Type type = call.type;
  return compound(Expr::Kind::Try, type, list_of(std::move(call)));
}

Expr try_cast(Context& context, Typed value, Type type) {
  if (value.expr == null_of(TypeId::Unknown)) return null_of(type);
  Expr result = resolve_unknown(context, std::move(value));
  if (result.type.id != type.id) result = or_null_on_error(call_cast(context, std::move(result), type.id));
  if (type.precision == Type::kUnconstrained || result.type == type) return result;
  return or_null_on_error(apply_modifier(std::move(result), type, CastContext::Explicit));
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Cast& node, const ast::Expr& syntax) {
  const ast::Expr& operand = syntax.operands[0];
  const auto* literal = operand.as<ast::Literal>();
  if (node.type.interval_fields && !node.type.array && !node.null_on_error && literal != nullptr &&
      literal->kind == ast::Literal::Kind::String && node.type.modifiers.empty()) {
    return with_position(operand.position,
                         [&] { return Expr::constant(read_interval(literal->text, *node.type.interval_fields)); });
  }
  const Type type = bind_type(node.type);
  // The cast of a constructor applies to each element, and gives an empty one its type.
  const bool types_elements =
      is_array(type.id) && operand.as<ast::Array>() != nullptr && (!node.null_on_error || operand.operands.empty());
  Typed value = types_elements
                    ? Typed{bind_array(operand.operands, element_of(type.id), operand.position), operand.position}
                    : bind(operand);
  check_cast(value, type.id, syntax.position);
  if (node.null_on_error) return try_cast(context_, std::move(value), type);
  return apply_modifier(coerce(context_, std::move(value), type.id), type, CastContext::Explicit);
}

/// All text sorts bytewise, so a collation that does so too changes nothing.
Expr ExpressionBinder::bind_node(const ast::Collate& node, const ast::Expr& syntax) {
  Typed value = bind(syntax.operands[0]);
  if (value.type() != TypeId::Unknown && category_of(element_of(value.type())) != TypeCategory::String) {
    throw error_at(syntax.position, sqlstate::kDatatypeMismatch, "collations are not supported by type {}",
                   value.type_name());
  }
  if (node.name != "default" && node.name != "C" && node.name != "POSIX" && node.name != "ucs_basic") {
    throw unsupported(fmt::format("collation \"{}\"", node.name), "Text sorts bytewise, as in the C collation.")
        .at(syntax.position);
  }
  return std::move(value.expr);
}

}  // namespace freshet::planner
