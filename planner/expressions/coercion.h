#pragma once

#include <span>
#include <string_view>

#include "functions/registry.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// A bound expression, and where its text starts. Its type is Unknown only if it is a quoted literal,
/// NULL or an untyped $n.
struct Typed {
  Expr expr;
  size_t position = 0;

  TypeId type() const { return expr.type.id; }

  /// For messages, which leave modifiers out.
  std::string type_name() const { return Type(type()).name(); }
};

bool can_coerce(TypeId from, TypeId to, CastContext where);

/// `value` as a `type`, where can_coerce() allows it explicitly. Keeps its modifier if the type stays the same.
Expr coerce(Context& context, Typed value, TypeId type);

/// The call that casts `value` to another type. Unlike coerce() it reads no literal, so it fails only when it runs.
Expr call_cast(const Context& context, Expr value, TypeId type);

/// ARRAY[...] of values that have the type `element`.
Expr construct_array(Context& context, TypeId element, std::vector<Expr> elements);

/// Throws 42846 unless `value` can be cast to `type`.
void check_cast(const Typed& value, TypeId type, size_t position);

/// The last argument of a function that is `zoned`.
Expr time_zone_of(const Context& context);

/// Makes `value`, which is of `type` but for the modifier, fit the modifier.
Expr apply_modifier(Expr value, Type type, CastContext where);

/// Gives a literal of unknown type the type text.
Expr resolve_unknown(Context& context, Typed value);

/// The argument of a construct such as WHERE or LIMIT, which must be assignable to `type`.
Expr coerce_argument(Context& context, Typed value, TypeId type, std::string_view construct);

/// A value for a column. `what` names it in the error: "expression" or "default expression".
Expr assign(Context& context, Typed value, const Field& column, std::string_view what = "expression");

/// The type that all `values` convert to, as for CASE and VALUES. Unknown if there is none.
TypeId common_type(std::span<const Typed> values);

struct Unified {
  Type type;  ///< With a modifier only if all had the same.
  std::vector<Expr> values;
};

/// Converts all `values` to their common type, or throws in the name of `construct`.
Unified unify(Context& context, std::vector<Typed> values, std::string_view construct);

}  // namespace freshet::planner
