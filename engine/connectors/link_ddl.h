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

/// For a source or sink that exists, and is stopped if its options or columns change. Throws unless it can go on so.
void alter_link(const Invocation& invocation, Relation& relation);

/// A replay reads the latest records of such a stream from its source again, which the user may now do away with.
bool is_reread(const RelationPtr& relation);

}  // namespace freshet
