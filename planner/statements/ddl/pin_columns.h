#pragma once

// Keeps stored definitions true when a relation that they read gains columns.
//
// Each goes on seeing only the columns that it was made with, which keeps its meaning whatever its text. The text of a
// view is also made to say so: its stars are spelled out, and names that would now be ambiguous are qualified.

#include <span>

#include "planner/binder/context.h"

namespace freshet::planner {

/// Adds to `change` the definitions that name `relation`, which is as the context's catalog has it.
void pin_columns(const Context& context, const Relation& relation, std::span<const Field> added, CatalogChange& change);

}  // namespace freshet::planner
