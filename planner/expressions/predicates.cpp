#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

Expr or_else(Expr condition, Expr fallback) {
  return compound(Coalesce, TypeId::Bool, list_of(std::move(condition), std::move(fallback)));
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Is& node, const ast::Expr& syntax) {
  const ast::Expr& operand = syntax.operands[0];
  const auto truth = [&](std::string_view word) {
    return bind_condition(operand, fmt::format("IS {}{}", node.negated ? "NOT " : "", word));
  };
  Expr test;
  switch (node.kind) {
    case ast::Is::Kind::Null:
      test = test_for_null(bind(operand));
      break;
    case ast::Is::Kind::True:
      test = or_else(truth("TRUE"), boolean(false));
      break;
    case ast::Is::Kind::False:
      test = negate(or_else(truth("FALSE"), boolean(true)));
      break;
    case ast::Is::Kind::Unknown:
      test = is_null(truth("UNKNOWN"));
      break;
    case ast::Is::Kind::DistinctFrom:
      test = distinct_from(bind_all(syntax.operands), syntax.position);
      break;
  }
  return node.negated ? negate(std::move(test)) : std::move(test);
}

Expr ExpressionBinder::test_for_null(Typed value) {
  if (!context_.placeholders.is_untyped(value.expr)) return is_null(resolve_unknown(context_, std::move(value)));
  context_.placeholders.postpone();
  return null_of(TypeId::Bool);
}

Expr ExpressionBinder::distinct_from(std::vector<Typed> operands, size_t position) {
  Expr equal = apply_operator("=", std::move(operands), position);
  SharedValues sides(std::move(equal.arguments));
  equal.arguments = {sides[0], sides[1]};
  Expr both_null = compound(And, TypeId::Bool, list_of(is_null(sides[0]), is_null(sides[1])));
  return std::move(sides).around(negate(or_else(std::move(equal), std::move(both_null))));
}

Expr ExpressionBinder::bind_node(const ast::Between& node, const ast::Expr& syntax) {
  std::vector<Typed> operands = bind_all(syntax.operands);
  const size_t repeated = node.symmetric ? 3 : 1;
  std::vector<Expr> values;
  for (size_t i = 0; i < repeated; ++i) values.push_back(std::move(operands[i].expr));
  SharedValues shared(std::move(values));
  for (size_t i = 0; i < repeated; ++i) operands[i].expr = shared[i];

  const auto test = [&](Typed low, Typed high) {
    Expr above = apply_operator(node.negated ? "<" : ">=", operands[0], std::move(low), syntax.position);
    Expr below = apply_operator(node.negated ? ">" : "<=", operands[0], std::move(high), syntax.position);
    return compound(node.negated ? Or : And, TypeId::Bool, list_of(std::move(above), std::move(below)));
  };
  if (!node.symmetric) return std::move(shared).around(test(std::move(operands[1]), std::move(operands[2])));
  std::vector<Expr> orders = list_of(test(operands[1], operands[2]), test(operands[2], operands[1]));
  return std::move(shared).around(compound(node.negated ? And : Or, TypeId::Bool, std::move(orders)));
}

Expr ExpressionBinder::bind_node(const ast::InList& node, const ast::Expr& syntax) {
  std::vector<Typed> operands = bind_all(syntax.operands);
  const std::string_view comparison = node.negated ? "<>" : "=";
  if (operands.size() == 2) return apply_operator(comparison, std::move(operands), syntax.position);
  if (const TypeId type = common_type(operands); type != TypeId::Unknown) {
    for (Typed& operand : operands) {
      if (as_parameter(operand.type()) != as_parameter(type)) {
        operand.expr = coerce(context_, {std::move(operand.expr), operand.position}, type);
      }
    }
  }
  SharedValues subject(list_of(std::move(operands[0].expr)));
  std::vector<Expr> terms;
  for (size_t i = 1; i < operands.size(); ++i) {
    terms.push_back(
        apply_operator(comparison, {subject[0], operands[0].position}, std::move(operands[i]), syntax.position));
  }
  return std::move(subject).around(compound(node.negated ? And : Or, TypeId::Bool, std::move(terms)));
}

}  // namespace freshet::planner
