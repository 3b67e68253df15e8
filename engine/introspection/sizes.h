#pragma once

#include <optional>

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// The rows that a relation holds. Nothing if it stores none, or if the role may not inspect it.
std::optional<uint64_t> row_count(const Viewer& viewer, const Snapshot& snapshot, const Relation& relation);

}  // namespace freshet::introspection
