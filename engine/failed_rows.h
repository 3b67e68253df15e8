#pragma once

#include <optional>
#include <vector>

#include "executor/snapshot.h"

namespace freshet {

/// The warning for a reader of a view that leaves out rows which failed, if it does. Throws instead if the view has
/// on_error = 'fail'.
std::optional<Notice> check_failed_rows(const Relation& view, const RelationState& state);

/// The views whose failed rows concern a reader of the relation: itself, and those that it reads, however far back.
std::vector<RelationPtr> views_behind(const RelationPtr& relation, const Catalog& catalog);

}  // namespace freshet
