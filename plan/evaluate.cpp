#include "plan/evaluate.h"

#include <unordered_set>

#include "functions/arrays/array.h"

namespace freshet::plan {
namespace {

class Evaluator {
 public:
  explicit Evaluator(const Environment& environment) : environment_(environment) {}

  Value evaluate(const Expr& expr) {
    Value value = compute(expr);
    return value.type() == expr.type ? value : Value::copy_of(expr.type, value.data());
  }

 private:
  Value compute(const Expr& expr) {
    using enum Expr::Kind;
    switch (expr.kind) {
      case Constant:
        return expr.value;
      case Parameter:
        return environment_.parameters[expr.index];
      case Watermark:
        return Value::of(expr.type, environment_.watermark(expr.index));
      case Call:
        return call(expr, false);
      case Try:
        return call(expr.arguments[0], true);
      case And:
      case Or:
        return connect(expr.arguments, expr.kind == Or);
      case IsNull:
        return Value::of(TypeId::Bool, evaluate(expr.arguments[0]).is_null());
      case Case:
        return choose(expr.arguments);
      case Coalesce:
        for (const Expr& argument : expr.arguments) {
          if (Value value = evaluate(argument); !value.is_null()) return value;
        }
        return Value(expr.type);
      case Let: {
        locals_.push_back(evaluate(expr.arguments[0]));
        Value result = evaluate(expr.arguments[1]);
        locals_.pop_back();
        return result;
      }
      case Local:
        return locals_[locals_.size() - 1 - expr.index];
      case Column:
      case Outer:
      case Subquery:
        break;
    }
    throw Error(sqlstate::kInternalError, "a column was read outside a kernel");
  }

  Value call(const Expr& expr, bool null_on_failure) {
    std::vector<Value> values;
    values.reserve(expr.arguments.size());
    for (const Expr& argument : expr.arguments) values.push_back(evaluate(argument));
    std::vector<const void*> datums;
    for (const Value& value : values) {
      if (value.is_null() && expr.function->strict) return Value(expr.type);
      datums.push_back(value.data());
    }
    Arena arena;
    CallContext context{.arena = &arena, .now = environment_.now};
    Decimal room;  // The widest datum.
    const Outcome outcome = expr.function->call(context, &room, datums.data());
    if (context.error && !null_on_failure) throw std::move(*context.error);
    return Value::copy_of(expr.type, outcome == Outcome::Value ? &room : nullptr);
  }

  Value connect(const std::vector<Expr>& terms, bool decisive) {
    bool unknown = false;
    for (const Expr& term : terms) {
      Value value = evaluate(term);
      if (!value.is_null() && value.as<bool>() == decisive) return value;
      unknown |= value.is_null();
    }
    return unknown ? Value(TypeId::Bool) : Value::of(TypeId::Bool, !decisive);
  }

  Value choose(const std::vector<Expr>& branches) {
    for (size_t i = 0; i + 1 < branches.size(); i += 2) {
      const Value condition = evaluate(branches[i]);
      if (!condition.is_null() && condition.as<bool>()) return evaluate(branches[i + 1]);
    }
    return evaluate(branches.back());
  }

  const Environment& environment_;
  std::vector<Value> locals_;
};

}  // namespace

Value evaluate(const Expr& expr, const Environment& environment) { return Evaluator(environment).evaluate(expr); }

std::vector<Value> distinct_elements(const Value& array) {
  std::vector<Value> values;
  if (array.is_null()) return values;
  const functions::ArrayView elements(array.as<functions::Array>());
  std::unordered_set<std::string_view> seen;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements.is_null(i) || !seen.insert(elements.key_at(i)).second) continue;
    values.push_back(Value::copy_of(element_of(array.type().id), elements[i].data()));
  }
  return values;
}

}  // namespace freshet::plan
