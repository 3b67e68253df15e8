#pragma once

#include "engine/statements/invocation.h"

namespace freshet {

/// Whether all that it does is give a table or view one more index, as its last.
bool adds_index(const Catalog& catalog, const CatalogChange& change);

/// Carries out such a change. The index is built on the session's thread while writers go on, and nothing is logged
/// until it is whole. Returns false as Invocation::change_catalog() does.
bool build_index_beside(const Invocation& invocation, CatalogRecord record, std::string_view tag,
                        std::string_view names);

}  // namespace freshet
