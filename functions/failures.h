#pragma once

// Errors that several functions raise. The work is out of line, so a failing branch costs a hot function one call.
// Each wrapper returns its constant inline, so the optimiser sees that the branch leads to no value.

#include <string_view>

#include "functions/function.h"

namespace freshet::functions {

[[gnu::cold]] Error range_error(TypeId type);

[[gnu::cold]] void set_error(CallContext& context, sqlstate::Code code, std::string_view message) noexcept;
[[gnu::cold]] void set_range_error(CallContext& context, TypeId type) noexcept;

inline Outcome fail(CallContext& context, sqlstate::Code code, std::string_view message) {
  set_error(context, code, message);
  return Outcome::Failed;
}

/// A result that `type` cannot hold.
inline Outcome out_of_range(CallContext& context, TypeId type) {
  set_range_error(context, type);
  return Outcome::Failed;
}

inline Outcome division_by_zero(CallContext& context) {
  return fail(context, sqlstate::kDivisionByZero, "division by zero");
}

inline Outcome float_underflow(CallContext& context) {
  return fail(context, sqlstate::kNumericValueOutOfRange, "value out of range: underflow");
}

/// Fails with a message in which `{}` stands for `text`, cut short if it is long.
[[gnu::cold]] Outcome fail_quoting(CallContext& context, sqlstate::Code code, std::string_view message,
                                   std::string_view text);

[[gnu::cold]] Outcome invalid_input(CallContext& context, TypeId type, std::string_view text);
[[gnu::cold]] Outcome numeric_not_finite(CallContext& context);

/// The domain of logarithms and powers, for floats and NUMERIC alike. Each gives Outcome::Value inside it.
Outcome check_logarithm(CallContext& context, double argument);
Outcome check_square_root(CallContext& context, double argument);
Outcome check_power(CallContext& context, double base, double exponent, bool whole_exponent);

}  // namespace freshet::functions
