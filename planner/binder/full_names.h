#pragma once

// Names and stars, spelled so that they mean the same whatever columns a relation gains.

#include "planner/binder/scope.h"

namespace freshet::planner {

/// Tells the context's definitions, if they want to know, that what stands at `position` names these columns.
void note_spelling(Context& context, const Scope& scope, std::span<const uint32_t> columns, size_t position);

}  // namespace freshet::planner
