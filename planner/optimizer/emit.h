#pragma once

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// When a view shows a row: its EMIT clause.
enum class Emit : uint8_t { Changes, OnWindowClose, Final };

/// Makes a view's plan, whose properties are derived, keep rows back as `emit` asks. Throws if they never become final.
void apply_emit(Node& root, Emit emit, const Catalog& catalog);

}  // namespace freshet::planner
