#pragma once

#include <optional>
#include <vector>

#include "catalog/rights.h"
#include "executor/snapshot.h"

namespace freshet {

/// Failed rows and partial matches come from a view's inputs, which its readers may have no right to.
bool may_see_inputs(const Relation& view, const Catalog& catalog, const Rights& reader);

/// The warning for a reader of a view that leaves out rows which failed, if it does. Throws instead if the view has
/// on_error = 'fail'. The cause may quote the view's input, so not everyone is told it.
std::optional<Notice> check_failed_rows(const Relation& view, const RelationState& state, const Catalog& catalog,
                                        const Rights& reader);

/// The views whose failed rows concern a reader of the relation: itself, and those that it reads, however far back.
std::vector<RelationPtr> views_behind(const RelationPtr& relation, const Catalog& catalog);

/// Throws 53400 for a view that a quota has stopped, as check_failed_rows() does too.
void require_running(const Relation& view);

}  // namespace freshet
