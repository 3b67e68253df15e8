#include "planner/subqueries/expression_joiner.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/subqueries/quantifiers.h"

namespace freshet::planner {
namespace {

using plan::Join;

/// Each makes the row wider, and the guards of those after it longer.
constexpr size_t kMaxJoinedSubqueries = 200;

/// What must have come of an `earlier` argument of `parent` for a `later` one to be evaluated, if anything.
std::optional<Expr> leads_on(const Expr& parent, size_t earlier, size_t later) {
  const Expr& value = parent.arguments[earlier];
  switch (parent.kind) {
    case Expr::Kind::And:
      return coalesce(value, boolean(true));
    case Expr::Kind::Or:
      return negate(coalesce(value, boolean(false)));
    case Expr::Kind::Coalesce:
      return is_null(value);
    case Expr::Kind::Case:
      if (earlier % 2 == 1) return std::nullopt;
      return later == earlier + 1 ? coalesce(value, boolean(false)) : negate(coalesce(value, boolean(false)));
    default:
      return std::nullopt;
  }
}

}  // namespace

void ExpressionJoiner::restate(Expr& expr) {
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    path_.push_back({&expr, i});
    restate(expr.arguments[i]);
    path_.pop_back();
  }
  if (expr.kind != Expr::Kind::Subquery) return;
  expr = join_subquery(expr);
  restate(expr);
}

void ExpressionJoiner::keep_if(Expr condition) {
  Expr* test = &condition;
  bool wanted = true;
  for (; is_call(*test, "not"); wanted = !wanted) test = test->arguments.data();
  if (is_subquery(context_, *test, Subquery::Kind::Exists) || is_subquery(context_, *test, Subquery::Kind::Any)) {
    for (Expr& argument : test->arguments) restate(argument);
    join_quantifier(outer_, wanted ? Join::Kind::Semi : Join::Kind::Anti, context_.subqueries[test->index],
                    use_of(*test));
    return;
  }
  restate(condition);
  outer_.keep_if(std::move(condition));
}

Expr ExpressionJoiner::join_subquery(const Expr& expr) {
  const Subquery& subquery = context_.subqueries[expr.index];
  const bool is_scalar = subquery.kind == Subquery::Kind::Scalar;
  const size_t column = is_scalar ? expr.value.as<int32_t>() : 0;
  Joined entry{expr.index, arguments_of(expr), guard_of(expr)};
  for (const Joined& other : joined_) {
    if (other.subquery != entry.subquery || other.arguments != entry.arguments) continue;
    if (other.guard == entry.guard || other.guard == boolean(true)) return other.columns[column];
  }
  if (joined_.size() == kMaxJoinedSubqueries) {
    throw Error(sqlstate::kStatementTooComplex, "too many subqueries in one clause")
        .with_hint(fmt::format("The limit is {}.", kMaxJoinedSubqueries));
  }
  entry.columns = is_scalar ? outer_.join_scalar(use_of(expr))
                            : list_of(join_quantifier(outer_, Join::Kind::Mark, subquery, use_of(expr)));
  return joined_.emplace_back(std::move(entry)).columns[column];
}

Use ExpressionJoiner::use_of(const Expr& expr) {
  context_.count_sources(1);
  Use use{context_.subqueries[expr.index].rows, arguments_of(expr), guard_of(expr)};
  renew_ids(use.rows, context_.next_plan_id);
  for (Expr& argument : use.arguments) {
    if (fails_readily(context_, argument)) argument = only_if(use.guard, std::move(argument));
    derive_nullability(argument, outer_.schema());
  }
  return use;
}

std::vector<Expr> ExpressionJoiner::arguments_of(const Expr& expr) const {
  std::vector<Expr> arguments;
  for (const Expr& argument : expr.arguments) arguments.push_back(without_locals(argument, path_.size()));
  return arguments;
}

Expr ExpressionJoiner::guard_of(const Expr& expr) const {
  if (expr.arguments.empty() || !fails_readily(context_, expr)) return boolean(true);
  std::vector<Expr> terms;
  for (size_t depth = 0; depth < path_.size(); ++depth) {
    const auto& [parent, argument] = path_[depth];
    for (size_t earlier = 0; earlier < argument; ++earlier) {
      std::optional<Expr> term = leads_on(*parent, earlier, argument);
      if (term && !is_volatile(*term)) terms.push_back(without_locals(std::move(*term), depth));
    }
  }
  if (terms.size() < 2) return conjunction(std::move(terms));
  // Unlike the terms of an AND, these may not be tested in another order.
  std::vector<Expr> branches;
  for (Expr& term : terms) {
    branches.push_back(negate(std::move(term)));
    branches.push_back(boolean(false));
  }
  branches.push_back(boolean(true));
  Expr guard = compound(Expr::Kind::Case, TypeId::Bool, std::move(branches));
  check_complexity(guard);
  return guard;
}

Expr ExpressionJoiner::without_locals(Expr expr, size_t depth, uint32_t own_lets) const {
  if (expr.kind == Expr::Kind::Local && expr.index >= own_lets) {
    for (uint32_t lets_to_pass = expr.index - own_lets; depth-- > 0;) {
      const auto& [parent, argument] = path_[depth];
      if (parent->kind != Expr::Kind::Let || argument == 0 || lets_to_pass-- > 0) continue;
      Expr value = without_locals(parent->arguments[0], depth);
      check_complexity(value);
      return value;
    }
  }
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    const bool is_body = expr.kind == Expr::Kind::Let && i == 1;
    expr.arguments[i] = without_locals(std::move(expr.arguments[i]), depth, own_lets + (is_body ? 1 : 0));
  }
  return expr;
}

}  // namespace freshet::planner
