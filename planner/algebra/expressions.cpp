#include "planner/algebra/expressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "functions/registry.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

bool contains(const Expr& expr, const auto& matches) {
  return matches(expr) || std::ranges::any_of(expr.arguments, [&](const Expr& e) { return contains(e, matches); });
}

/// For a node with arguments, whose own nullability is known.
bool may_be_null(const Expr& expr) {
  const std::vector<Expr>& arguments = expr.arguments;
  switch (expr.kind) {
    case Call:
      return expr.function->returns_null || (expr.function->strict && std::ranges::any_of(arguments, &Expr::nullable));
    case And:
    case Or:
      return std::ranges::any_of(arguments, &Expr::nullable);
    case IsNull:
      return false;
    case Case:
      for (size_t i = 1; i < arguments.size(); i += 2) {
        if (arguments[i].nullable) return true;
      }
      return arguments.back().nullable;
    case Coalesce:
      return std::ranges::all_of(arguments, &Expr::nullable);
    case Try:
      return true;
    case Let:
      return arguments[1].nullable;
    default:
      return expr.nullable;
  }
}

void derive_nullability(Expr& expr, const Schema& input, std::vector<bool>& locals) {
  if (expr.kind == Column) {
    expr.nullable = input[expr.index].nullable;
  } else if (expr.kind == Local) {
    expr.nullable = locals[locals.size() - 1 - expr.index];
  } else if (expr.kind == Let) {
    derive_nullability(expr.arguments[0], input, locals);
    locals.push_back(expr.arguments[0].nullable);
    derive_nullability(expr.arguments[1], input, locals);
    locals.pop_back();
  } else {
    for (Expr& argument : expr.arguments) derive_nullability(argument, input, locals);
  }
  expr.nullable = may_be_null(expr);
}

void collect_conjuncts(Expr condition, std::vector<Expr>& terms) {
  if (condition.kind == And) {
    for (Expr& term : condition.arguments) collect_conjuncts(std::move(term), terms);
  } else if (condition != boolean(true)) {
    terms.push_back(std::move(condition));
  }
}

Expr call_in_utc(const ScalarFunction& function, std::vector<Expr> arguments) {
  if (function.zoned) arguments.push_back(Expr::constant(Value::text("UTC")));
  return Expr::call(function, std::move(arguments));
}

}  // namespace

Expr null_of(Type type) { return Expr::constant(Value(type)); }
Expr boolean(bool value) { return Expr::constant(Value::of(TypeId::Bool, value)); }
Expr integer(int32_t value) { return Expr::constant(Value::of(TypeId::Int32, value)); }
Expr bigint(int64_t value) { return Expr::constant(Value::of(TypeId::Int64, value)); }
Expr column_of(const Schema& schema, size_t index) { return Expr::column(static_cast<uint32_t>(index), schema[index]); }

Expr extreme_of(TypeId type, bool greatest) {
  const auto of = [&]<class T>(T) {
    return Expr::constant(Value::of(type, greatest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min()));
  };
  const Layout layout = Type(type).layout();
  return layout == Layout::Int16 ? of(int16_t{}) : layout == Layout::Int32 ? of(int32_t{}) : of(int64_t{});
}

std::vector<Expr> columns_of(const Schema& schema) {
  std::vector<Expr> columns;
  columns.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) columns.push_back(column_of(schema, i));
  return columns;
}

Expr compound(Expr::Kind kind, Type type, std::vector<Expr> arguments) {
  Expr expr{.kind = kind, .type = type, .arguments = std::move(arguments)};
  expr.nullable = may_be_null(expr);
  return expr;
}

Expr is_null(Expr operand) { return compound(IsNull, TypeId::Bool, list_of(std::move(operand))); }
Expr negate(Expr condition) { return call("not", list_of(std::move(condition))); }

Expr call(std::string_view name, std::vector<Expr> arguments) {
  std::vector<TypeId> types;
  types.reserve(arguments.size());
  for (const Expr& argument : arguments) types.push_back(as_parameter(argument.type.id));
  const ScalarFunction* function = find_function(name, types);
  if (function == nullptr) throw Error(sqlstate::kInternalError, fmt::format("an overload of {} is missing", name));
  return call_in_utc(*function, std::move(arguments));
}

Expr convert(Expr value, TypeId type) {
  if (value.type.id == type) return value;
  const Cast* cast = find_cast(value.type.id, type);
  if (cast == nullptr) throw Error(sqlstate::kInternalError, "a cast to " + Type(type).name() + " is missing");
  Expr result = call_in_utc(*cast->function, list_of(std::move(value)));
  result.type = type;
  return result;
}

Expr conjunction(std::vector<Expr> terms) {
  if (terms.empty()) return boolean(true);
  return terms.size() == 1 ? std::move(terms[0]) : compound(And, TypeId::Bool, std::move(terms));
}

std::vector<Expr> conjuncts(Expr condition) {
  std::vector<Expr> terms;
  collect_conjuncts(std::move(condition), terms);
  return terms;
}

SharedValues::SharedValues(std::vector<Expr> values) {
  auto inner_lets = static_cast<uint32_t>(std::ranges::count_if(values, [](const Expr& e) { return !is_leaf(e); }));
  for (Expr& value : values) {
    if (is_leaf(value)) {
      references_.push_back(std::move(value));
    } else {
      references_.push_back({.kind = Local, .type = value.type, .nullable = value.nullable, .index = --inner_lets});
      bound_.push_back(std::move(value));
    }
  }
}

Expr SharedValues::around(Expr body) && {
  const Type type = body.type;
  for (; !bound_.empty(); bound_.pop_back())
    body = compound(Let, type, list_of(std::move(bound_.back()), std::move(body)));
  return body;
}

size_t size_of(const Expr& expr) {
  size_t size = 0;
  plan::walk(expr, [&](const Expr&) { ++size; });
  return size;
}

size_t depth_of(const Expr& expr) {
  size_t below = 0;
  for (const Expr& argument : expr.arguments) below = std::max(below, depth_of(argument));
  return below + 1;
}

bool is_leaf(const Expr& expr) { return expr.arguments.empty() && expr.kind != Call; }
bool is_call(const Expr& expr, std::string_view name) { return expr.kind == Call && expr.function->name == name; }

bool reads_columns(const Expr& expr) {
  return contains(expr, [](const Expr& e) { return e.kind == Column; });
}

bool is_immutable(const Expr& expr) {
  return !contains(expr, [](const Expr& e) { return e.kind == Call && !e.function->immutable; });
}

bool is_volatile(const Expr& expr) {
  return contains(expr, [](const Expr& e) { return e.kind == Call && !e.function->immutable && !e.function->stable; });
}

Error nested_too_deeply() {
  return Error(sqlstate::kStatementTooComplex, "expression is nested too deeply")
      .with_hint(fmt::format("The limit is {} levels of operators, calls and casts.", kMaxExpressionDepth));
}

void check_complexity(const Expr& expr) {
  if (depth_of(expr) > kMaxExpressionDepth) throw nested_too_deeply();
  if (size_of(expr) > kMaxExpressionSize) {
    throw Error(sqlstate::kStatementTooComplex, "expression is too large")
        .with_hint(fmt::format("The limit is {} operators and operands.", kMaxExpressionSize));
  }
}

void substitute(Expr& expr, std::span<const Expr> columns) {
  if (expr.kind == Column) {
    expr = columns[expr.index];
  } else {
    for (Expr& argument : expr.arguments) substitute(argument, columns);
  }
}

void derive_nullability(Expr& expr, const Schema& input) {
  std::vector<bool> locals;
  derive_nullability(expr, input, locals);
}

}  // namespace freshet::planner
