#pragma once

// Finds built-in functions. What is returned lives as long as the program. Stored plans name a function by its name,
// parameters and result, so an entry that was released keeps those.

#include <set>
#include <span>
#include <string_view>

#include "functions/function.h"

namespace freshet {

/// The overloads of a lower-case name or an operator's symbol. `<>` stands for `!=` too; `not` takes a boolean; `~~`
/// and `~~*` are LIKE and ILIKE, with an optional escape as a third argument.
/// Names that begin with `$` are for the planner alone:
///   $window_start(time, size bigint, offset bigint)   sizes in microseconds; time is either kind of timestamp
///   $window_end(time, size bigint, offset bigint)
///   $window_time(time, size bigint, offset bigint)
///   $fit(numeric, precision int, scale int), $fit(time[stamp[tz]], precision int), $fit(text, length int)
///                                                     an assignment to a type with a modifier
///   $truncate(text, length int)                       an explicit cast to varchar(n); both also take arrays
///   $array(value, ...)                                ARRAY[...]; the overloads differ in their result alone
///   $subscript(array, int), $subscript(jsonb, text), $slice(array, lower int, upper int)
///   $equals_any(value, array)                         value = ANY (array)
///   $gives_for_any(operator text, wanted bool, value, array)
///                                                     whether it gives `wanted` for any element, or else may have
std::span<const ScalarFunction* const> find_functions(std::string_view name);

/// The overload with exactly these parameters, or null.
const ScalarFunction* find_function(std::string_view name, std::span<const TypeId> parameters);

/// Where PostgreSQL applies a cast. Each context allows those before it.
enum class CastContext : uint8_t { Implicit, Assignment, Explicit };

struct Cast {
  const ScalarFunction* function = nullptr;  ///< Named `$cast`, and among find_functions("$cast").
  CastContext context = CastContext::Explicit;
};

/// The cast between two different types, to and from Text and Varchar too, or null. Ignores modifiers.
const Cast* find_cast(TypeId from, TypeId to);

/// The overloads of an aggregate. One that is not invertible has an invertible, larger twin with the same parameter.
/// MIN and MAX are no accumulators: the executor keeps them for every type.
std::span<const Accumulator* const> find_accumulators(std::string_view name);

std::span<const Collector* const> find_collectors(std::string_view name);
std::span<const SetFunction* const> find_set_functions(std::string_view name);

/// Of every kind, with operators and those for the planner alone.
std::set<std::string_view> function_names();

/// The type of a lower-case name with single spaces, such as "int8", "double precision" or "_int4".
std::optional<TypeId> find_type(std::string_view name);

}  // namespace freshet
