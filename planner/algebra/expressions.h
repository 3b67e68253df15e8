#pragma once

// Making and inspecting typed expressions. Nothing here knows of SQL text.

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/failing.h"

namespace freshet::planner {

using plan::Expr;

/// Code generation and evaluation recurse over expressions, and compile time grows with their size.
inline constexpr size_t kMaxExpressionDepth = 500;
inline constexpr size_t kMaxExpressionSize = 100'000;

/// Like a braced list, which would copy its items.
template <class First, class... Rest>
std::vector<First> list_of(First first, Rest... rest) {
  std::vector<First> items;
  items.reserve(1 + sizeof...(rest));
  items.push_back(std::move(first));
  (items.push_back(std::move(rest)), ...);
  return items;
}

Expr null_of(Type type);
Expr boolean(bool value);
Expr integer(int32_t value);
Expr bigint(int64_t value);

/// The greatest or least value of a type that is laid out as an integer.
Expr extreme_of(TypeId type, bool greatest);

Expr column_of(const Schema& schema, size_t index);
std::vector<Expr> columns_of(const Schema& schema);

/// A node that is made of its arguments alone: And, Or, IsNull, Case, Coalesce, Try or Let.
Expr compound(Expr::Kind kind, Type type, std::vector<Expr> arguments);
Expr is_null(Expr operand);
Expr negate(Expr condition);

/// The built-in whose parameters are exactly the arguments' types. It must exist. This and the next work in UTC.
Expr call(std::string_view name, std::vector<Expr> arguments);

/// `value` as a `type`, by a cast that must exist.
Expr convert(Expr value, TypeId type);

/// AND of any number of terms, and back.
Expr conjunction(std::vector<Expr> terms);
std::vector<Expr> conjuncts(Expr condition);

/// Lets a body use each of some values many times while they are evaluated once.
class SharedValues {
 public:
  explicit SharedValues(std::vector<Expr> values);

  /// What stands for a value in the body. It must not go under another Let.
  const Expr& operator[](size_t index) const { return references_[index]; }
  Expr around(Expr body) &&;

 private:
  std::vector<Expr> bound_;
  std::vector<Expr> references_;
};

size_t size_of(const Expr& expr);
size_t depth_of(const Expr& expr);
bool is_leaf(const Expr& expr);
bool is_call(const Expr& expr, std::string_view name);
bool reads_columns(const Expr& expr);
bool is_immutable(const Expr& expr);

/// Whether two evaluations within one statement may differ, as those of random() do and those of now() do not.
bool is_volatile(const Expr& expr);

/// Calls `visit` on each Column in `expr`, which is an Expr or a const Expr.
template <class E>
void for_each_column(E& expr, const auto& visit) {
  plan::walk(expr, [&](E& part) {
    if (part.kind == Expr::Kind::Column) visit(part);
  });
}

/// The 54001 error for an expression beyond kMaxExpressionDepth.
Error nested_too_deeply();

/// Throws 54001 beyond the limits above.
void check_complexity(const Expr& expr);

/// Puts `columns[i]` in the place of each column i.
void substitute(Expr& expr, std::span<const Expr> columns);

/// Works out `nullable` throughout, from that of the input's columns.
void derive_nullability(Expr& expr, const Schema& input);

}  // namespace freshet::planner
