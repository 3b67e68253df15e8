#pragma once

// What DDL does in other systems, before and after it changes the catalog.

#include "engine/statements/invocation.h"

namespace freshet {

/// Of a new source or sink: gives it its identity and its start, once its connector has found all in order.
void create_link(const Invocation& invocation, Relation& relation);

/// Gives a source, whose thread must be stopped, the start that RESET TO names.
void reset_link(const Invocation& invocation, Relation& relation, std::string_view point);

/// For those that were dropped, or never made it into the catalog. What cannot be freed is a warning.
void release_links(const Invocation& invocation, std::vector<RelationPtr> gone);

/// Returns once the connectors of all that the change's lookup joins read have loaded what they found at first.
void wait_for_lookups(const Invocation& invocation, const CatalogChange& change);

}  // namespace freshet
