#include "planner/optimizer/conditions/outcomes.h"

#include <algorithm>

namespace freshet::planner {
namespace {

using enum Expr::Kind;

constexpr Outcomes kValue = kTrue | kFalse;

Outcomes negated(Outcomes of) {
  return (of & kNull) | ((of & kTrue) != 0 ? kFalse : 0) | ((of & kFalse) != 0 ? kTrue : 0);
}

class Prediction {
 public:
  explicit Prediction(const std::function<Outcomes(uint32_t)>& assumed) : assumed_(assumed) {}

  Outcomes of(const Expr& expr) {
    const std::vector<Expr>& arguments = expr.arguments;
    switch (expr.kind) {
      case Column:
        return assumed_(expr.index);
      case Constant:
        if (expr.value.is_null()) return kNull;
        return expr.type.id != TypeId::Bool ? kValue : expr.value.as<bool>() ? kTrue : kFalse;
      case Call:
        return of_call(expr);
      case And:
        return of_connective(arguments, kFalse);
      case Or:
        return of_connective(arguments, kTrue);
      case IsNull: {
        const Outcomes operand = of(arguments[0]);
        return ((operand & kNull) != 0 ? kTrue : 0) | ((operand & kValue) != 0 ? kFalse : 0);
      }
      case Case:
        return of_case(arguments);
      case Coalesce:
        return of_coalesce(arguments);
      case Try:
        return of(arguments[0]) | kNull;
      case Let:
        return of_let(arguments);
      case Local:
        return locals_[locals_.size() - 1 - expr.index];
      default:
        return kAnything;
    }
  }

 private:
  Outcomes of_call(const Expr& call) {
    if (is_call(call, "not")) return negated(of(call.arguments[0]));
    const auto is_null = [&](const Expr& argument) { return of(argument) == kNull; };
    return call.function->strict && std::ranges::any_of(call.arguments, is_null) ? kNull : kAnything;
  }

  Outcomes of_connective(const std::vector<Expr>& terms, Outcomes decisive) {
    Outcomes some = 0;
    Outcomes all = kAnything;
    for (const Expr& term : terms) {
      const Outcomes outcomes = of(term);
      if (outcomes == decisive) return decisive;
      some |= outcomes;
      all &= outcomes;
    }
    return (some & (decisive | kNull)) | (all & negated(decisive));
  }

  Outcomes of_case(const std::vector<Expr>& branches) {
    Outcomes result = 0;
    for (size_t i = 0; i + 1 < branches.size(); i += 2) {
      const Outcomes condition = of(branches[i]);
      if ((condition & kTrue) != 0) result |= of(branches[i + 1]);
      if (condition == kTrue) return result;
    }
    return result | of(branches.back());
  }

  Outcomes of_coalesce(const std::vector<Expr>& choices) {
    Outcomes result = 0;
    for (const Expr& choice : choices) {
      result = (result & kValue) | of(choice);
      if ((result & kNull) == 0) break;
    }
    return result;
  }

  Outcomes of_let(const std::vector<Expr>& parts) {
    locals_.push_back(of(parts[0]));
    const Outcomes result = of(parts[1]);
    locals_.pop_back();
    return result;
  }

  const std::function<Outcomes(uint32_t)>& assumed_;
  std::vector<Outcomes> locals_;
};

/// Adds the columns that cannot be NULL where `expr` is not.
void require_value(const Expr& expr, std::vector<const Expr*>& columns) {
  if (expr.kind == Column) columns.push_back(&expr);
  if (expr.kind != Call || !expr.function->strict) return;
  for (const Expr& argument : expr.arguments) require_value(argument, columns);
}

void require_true(const Expr& condition, std::vector<const Expr*>& columns) {
  if (condition.kind == And) {
    for (const Expr& term : condition.arguments) require_true(term, columns);
  } else if (is_call(condition, "not") && condition.arguments[0].kind == IsNull) {
    require_value(condition.arguments[0].arguments[0], columns);
  } else {
    require_value(condition, columns);
  }
}

}  // namespace

bool may_be_true(const Expr& condition, const std::function<Outcomes(uint32_t)>& assumed) {
  return (Prediction(assumed).of(condition) & kTrue) != 0;
}

bool rejects_nulls(const Expr& condition, size_t first, size_t end) {
  return !may_be_true(condition, [&](uint32_t column) { return column >= first && column < end ? kNull : kAnything; });
}

std::vector<const Expr*> non_null_columns(const Expr& condition) {
  std::vector<const Expr*> columns;
  require_true(condition, columns);
  return columns;
}

}  // namespace freshet::planner
