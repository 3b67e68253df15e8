#pragma once

// PostgreSQL's rules for which types go together: "Type Conversion" in its manual.

#include <optional>
#include <span>
#include <vector>

#include "common/type.h"

namespace freshet::planner {

/// As in pg_type.typcategory, which has more.
enum class TypeCategory : char { Number = 'N', String = 'S' };

TypeCategory category_of(TypeId type);
bool is_preferred(TypeId type);
bool converts_implicitly(TypeId from, TypeId to);

using Signature = std::span<const TypeId>;

inline bool is_variadic(Signature parameters) { return !parameters.empty() && parameters.back() == TypeId::Unknown; }

/// The positions of the candidates that fit `arguments` best. A call is valid if that is exactly one.
/// A last parameter of type Unknown takes all further arguments.
std::vector<size_t> best_overloads(std::span<const Signature> candidates, Signature arguments);

}  // namespace freshet::planner
