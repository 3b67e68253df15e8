#pragma once

// Matching arguments with a ScalarFunction, a Collector or a SetFunction.

#include <span>
#include <string_view>
#include <vector>

#include "planner/expressions/coercion.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {

/// The position of the one signature that fits best. Throws 42883 or 42725.
size_t choose_signature(std::span<const Signature> signatures, std::string_view name, std::span<const Typed> arguments,
                        size_t position);

template <class Entry>
const Entry* choose_overload(std::span<const Entry* const> overloads, std::string_view name,
                             std::span<const Typed> arguments, size_t position) {
  std::vector<Signature> signatures;
  signatures.reserve(overloads.size());
  for (const Entry* overload : overloads) signatures.emplace_back(overload->parameters);
  return overloads[choose_signature(signatures, name, arguments, position)];
}

/// Converts the arguments, and adds what the planner supplies to a zoned or variadic function.
std::vector<Expr> coerce_arguments(Context& context, Signature parameters, bool zoned, std::vector<Typed> arguments);

template <class Entry>
std::vector<Expr> coerce_arguments(Context& context, const Entry& entry, std::vector<Typed> arguments) {
  return coerce_arguments(context, entry.parameters, entry.zoned, std::move(arguments));
}

}  // namespace freshet::planner
