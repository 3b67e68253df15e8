#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

/// The value that `beats` all others, or the first of several. Halving keeps the expression shallow.
Expr extreme_of(std::span<Expr> values, Type type, std::string_view beats) {
  if (values.size() == 1) return std::move(values[0]);
  const size_t half = values.size() / 2;
  SharedValues pair(
      list_of(extreme_of(values.first(half), type, beats), extreme_of(values.subspan(half), type, beats)));
  Expr second_if_better = compound(Case, type, {call(beats, {pair[1], pair[0]}), pair[1], null_of(type)});
  Expr winner = compound(Coalesce, type, {std::move(second_if_better), pair[0], pair[1]});
  return std::move(pair).around(std::move(winner));
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Case& node, const ast::Expr& syntax) {
  std::span<const ast::Expr> branches = syntax.operands;
  std::vector<Expr> subjects;
  if (node.has_subject) {
    subjects.push_back(resolve_unknown(context_, bind(branches[0])));
    branches = branches.subspan(1);
  }
  SharedValues subject(std::move(subjects));

  std::vector<Expr> conditions;
  // ELSE goes first, because it has the most say in the result's type.
  std::vector<Typed> results = list_of(Typed{null_of(TypeId::Unknown), syntax.position});
  for (; branches.size() >= 2; branches = branches.subspan(2)) {
    const ast::Expr& when = branches[0];
    conditions.push_back(node.has_subject ? apply_operator("=", {subject[0], when.position}, bind(when), start_of(when))
                                          : bind_condition(when, "CASE/WHEN"));
    results.push_back(bind(branches[1]));
  }
  if (node.has_else) results[0] = bind(branches[0]);

  Unified unified = unify(context_, std::move(results), "CASE");
  std::vector<Expr> arguments;
  for (size_t i = 0; i < conditions.size(); ++i) {
    arguments.push_back(std::move(conditions[i]));
    arguments.push_back(std::move(unified.values[i + 1]));
  }
  arguments.push_back(std::move(unified.values[0]));
  return std::move(subject).around(compound(Case, unified.type, std::move(arguments)));
}

Expr ExpressionBinder::bind_coalesce(const ast::Expr& syntax) {
  Unified unified = unify(context_, bind_all(syntax.operands), "COALESCE");
  return compound(Coalesce, unified.type, std::move(unified.values));
}

Expr ExpressionBinder::bind_nullif(const ast::Expr& syntax) {
  std::vector<Typed> operands = bind_all(syntax.operands);
  const TypeId left = operands[0].type();
  const TypeId right = operands[1].type();
  // The result is the first operand as PostgreSQL's `=` takes it, which converts nothing within these families.
  const auto is_time = [](TypeId id) { return id == TypeId::Date || is_timestamp(id); };
  const bool keeps_type = (is_integer(left) && is_integer(right)) || (is_time(left) && is_time(right)) ||
                          is_float(left) || left == TypeId::Name;
  if (!keeps_type) {
    const size_t right_position = operands[1].position;
    Expr equal = apply_operator("=", std::move(operands), syntax.position);
    const TypeId type = as_parameter(equal.arguments[0].type.id);
    operands = list_of(Typed{convert(std::move(equal.arguments[0]), type)},
                       Typed{std::move(equal.arguments[1]), right_position});
  }
  SharedValues value(list_of(std::move(operands[0].expr)));
  const Type type = value[0].type;
  Expr equal = apply_operator("=", {value[0], syntax.position}, std::move(operands[1]), syntax.position);
  Expr choice = compound(Case, type, list_of(std::move(equal), null_of(type), value[0]));
  return std::move(value).around(std::move(choice));
}

Expr ExpressionBinder::bind_extreme(const ast::Expr& syntax, bool greatest) {
  Unified unified = unify(context_, bind_all(syntax.operands), greatest ? "GREATEST" : "LEAST");
  apply_operator("<", {null_of(unified.type)}, {null_of(unified.type)}, syntax.position);  // Throws if it has no order.
  return extreme_of(unified.values, unified.type, greatest ? ">" : "<");
}

}  // namespace freshet::planner
