#include "planner/optimizer/fold.h"

#include <algorithm>

#include "plan/evaluate.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

void fold(Expr& expr, bool guarded);

bool is_constant(const Expr& expr) { return expr.kind == Constant; }
bool is_null_constant(const Expr& expr) { return is_constant(expr) && expr.value.is_null(); }

/// By value, since `part` may be a part of `expr`.
void replace(Expr& expr, Expr part) { expr = std::move(part); }

/// `expr` is the call itself, or a Try around it.
void fold_call(Expr& expr, Expr& call, bool guarded) {
  for (Expr& argument : call.arguments) fold(argument, guarded);
  if (call.function->strict && std::ranges::any_of(call.arguments, is_null_constant)) {
    expr = null_of(expr.type);
  } else if (call.function->immutable && std::ranges::all_of(call.arguments, is_constant)) {
    try {
      expr = Expr::constant(plan::evaluate(expr));
    } catch (const Error&) {
      if (!guarded) throw;
    }
  } else if (is_call(expr, "not") && is_call(expr.arguments[0], "not")) {
    replace(expr, std::move(expr.arguments[0].arguments[0]));
  }
}

void fold_connective(Expr& expr, bool guarded) {
  const Expr decisive = boolean(expr.kind == Or);
  const Expr neutral = boolean(expr.kind == And);
  std::vector<Expr> terms;
  for (Expr& term : expr.arguments) {
    fold(term, guarded || !terms.empty());
    if (term == decisive) return replace(expr, decisive);
    if (term != neutral) terms.push_back(std::move(term));
  }
  if (terms.empty()) return replace(expr, neutral);
  if (terms.size() == 1 || std::ranges::all_of(terms, is_null_constant)) return replace(expr, std::move(terms[0]));
  expr.arguments = std::move(terms);
}

void fold_case(Expr& expr, bool guarded) {
  std::vector<Expr> kept;
  size_t otherwise = expr.arguments.size() - 1;
  for (size_t i = 0; i < otherwise; i += 2) {
    Expr& condition = expr.arguments[i];
    fold(condition, guarded || !kept.empty());
    if (condition == boolean(true)) {
      otherwise = i + 1;
    } else if (!is_constant(condition)) {
      fold(expr.arguments[i + 1], true);
      kept.push_back(std::move(condition));
      kept.push_back(std::move(expr.arguments[i + 1]));
    }
  }
  fold(expr.arguments[otherwise], guarded || !kept.empty());
  kept.push_back(std::move(expr.arguments[otherwise]));
  if (kept.size() == 1) return replace(expr, std::move(kept[0]));
  expr.arguments = std::move(kept);
}

void fold_coalesce(Expr& expr, bool guarded) {
  std::vector<Expr> kept;
  for (Expr& argument : expr.arguments) {
    fold(argument, guarded || !kept.empty());
    if (is_null_constant(argument)) continue;
    kept.push_back(std::move(argument));
    if (is_constant(kept.back())) break;
  }
  if (kept.size() <= 1) return replace(expr, kept.empty() ? null_of(expr.type) : std::move(kept[0]));
  expr.arguments = std::move(kept);
}

/// Removes the Let that is `level` Lets above `expr`.
void inline_local(Expr& expr, uint32_t level, const Expr& value) {
  if (expr.kind == Local && expr.index == level) return replace(expr, value);
  if (expr.kind == Local && expr.index > level) --expr.index;
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    inline_local(expr.arguments[i], expr.kind == Let && i == 1 ? level + 1 : level, value);
  }
}

void fold_let(Expr& expr, bool guarded) {
  Expr& value = expr.arguments[0];
  fold(value, guarded);
  if (!is_leaf(value) || value.kind == Local) return fold(expr.arguments[1], guarded);
  inline_let(expr);
  fold(expr, guarded);
}

void fold(Expr& expr, bool guarded) {
  switch (expr.kind) {
    case Call:
      return fold_call(expr, expr, guarded);
    case Try:
      return fold_call(expr, expr.arguments[0], guarded);
    case And:
    case Or:
      return fold_connective(expr, guarded);
    case Case:
      return fold_case(expr, guarded);
    case Coalesce:
      return fold_coalesce(expr, guarded);
    case Let:
      return fold_let(expr, guarded);
    case IsNull:
      fold(expr.arguments[0], guarded);
      if (is_constant(expr.arguments[0])) expr = boolean(expr.arguments[0].value.is_null());
      return;
    default:
      return;
  }
}

}  // namespace

void fold_constants(Expr& expr) { fold(expr, false); }
void fold_quietly(Expr& expr) { fold(expr, true); }

void inline_let(Expr& let) {
  inline_local(let.arguments[1], 0, let.arguments[0]);
  replace(let, std::move(let.arguments[1]));
}

void fold_null_tests(Expr& expr) {
  plan::walk(expr, [](Expr& part) {
    if (part.kind == IsNull && !part.arguments[0].nullable && !can_fail(part)) part = boolean(false);
    if (part.kind != Coalesce) return;
    const auto last = std::ranges::find(part.arguments, false, &Expr::nullable);
    if (last != part.arguments.end()) part.arguments.erase(last + 1, part.arguments.end());
  });
  fold_quietly(expr);
}

}  // namespace freshet::planner
