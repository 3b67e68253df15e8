#pragma once

// The SQL text of indexes, constraints and views. Expressions and queries are given as they were typed.

#include <optional>
#include <string>

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// Its CREATE INDEX statement. If `pretty`, the relation has its schema only if it needs it.
std::string index_definition(const Viewer& viewer, const Class& index, bool pretty);

/// Its query. Nothing for any other relation, or one that the role may not inspect.
std::optional<std::string> view_definition(const Viewer& viewer, const Relation& view);

/// A column's default or generating expression. A lone string gets its type, by which tools tell it from a call.
std::string rule_definition(const Relation& relation, size_t column);

}  // namespace freshet::introspection
