#include <charconv>

#include "functions/text_form.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

/// The narrowest of integer, bigint and numeric that holds a number.
TypeId type_of_number(std::string_view text) {
  int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return TypeId::Numeric;
  return std::in_range<int32_t>(value) ? TypeId::Int32 : TypeId::Int64;
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Literal& node, const ast::Expr& syntax) {
  switch (node.kind) {
    case ast::Literal::Kind::Null:
      return null_of(TypeId::Unknown);
    case ast::Literal::Kind::Bool:
      return boolean(node.text == "true");
    case ast::Literal::Kind::Integer:
    case ast::Literal::Kind::Decimal:
      return bind_number(node, false, syntax.position);
    case ast::Literal::Kind::String:
      break;
  }
  if (clause_.lifts_literals && context_.literals.has_room()) return context_.literals.lift(node, TypeId::Unknown);
  return Expr::constant(Value::text(node.text, TypeId::Unknown));
}

Expr ExpressionBinder::bind_node(const ast::Keyword& node, const ast::Expr&) {
  return Expr::constant(Value::text(node.text, TypeId::Unknown));
}

Expr ExpressionBinder::bind_number(const ast::Literal& literal, bool negative, size_t position) {
  const std::string text = negative ? "-" + literal.text : literal.text;
  const TypeId type = type_of_number(text);
  if (type == TypeId::Numeric && (literal.text.size() > Decimal::kMaxDigits || text.find_first_of("eE") != text.npos)) {
    // 1e300 is beyond NUMERIC but a fine float, so it stays text until coerce() knows what is wanted.
    return convert(Expr::constant(Value::text(text)), TypeId::Numeric);
  }
  // The least integer of a type has no positive twin to be lifted.
  if (clause_.lifts_literals && context_.literals.has_room() && type == type_of_number(literal.text)) {
    Expr magnitude = context_.literals.lift(literal, type);
    return negative ? call("-", list_of(std::move(magnitude))) : magnitude;
  }
  return with_position(position, [&] { return Expr::constant(parse_value(type, text)); });
}

}  // namespace freshet::planner
