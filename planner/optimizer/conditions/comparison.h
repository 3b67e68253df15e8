#pragma once

#include <optional>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// A view of a term that compares two values in the order of common/ordering.h.
struct Comparison {
  enum class Kind : uint8_t { Equal, NotDistinct, Less, LessOrEqual, Greater, GreaterOrEqual };

  Kind kind;
  const Expr* left;
  const Expr* right;

  bool is_equality() const { return kind == Kind::Equal || kind == Kind::NotDistinct; }
  bool left_is_less() const { return kind == Kind::Less || kind == Kind::LessOrEqual; }
  bool is_strict() const { return kind == Kind::Less || kind == Kind::Greater; }

  /// The same, with its sides exchanged.
  Comparison mirrored() const;
};

/// The two sides are of one type, or both integers, or both floats.
std::optional<Comparison> as_comparison(const Expr& term);

/// A comparison whose left side is a column, and whose right side is the same for every row.
std::optional<Comparison> as_restriction(const Expr& term);

/// The column that `term` holds to values that are the same for every row: by a restriction, or an OR of them.
std::optional<uint32_t> restricted_column(const Expr& term);

/// `left IS NOT DISTINCT FROM right`, for two columns.
Expr not_distinct(const Expr& left, const Expr& right);

/// Turns `a < b` into `a >= b`, and so on. False if `expr` is no such call.
bool invert_comparison(Expr& expr);

/// Equality of expressions, but for what they know of NULLs.
bool same_value(const Expr& a, const Expr& b);

}  // namespace freshet::planner
