#pragma once

// What ALTER needs besides its change to the catalog.

#include <functional>

#include "engine/statements/invocation.h"

namespace freshet {

/// Turns the default of each added column into the constant that earlier rows read. Throws if that breaks a CHECK.
void settle_backfills(const Invocation& invocation, CatalogChange& change);

/// The identity of the source or sink that the change makes run differently, if there is one. It must be stopped
/// meanwhile, so that all its commits go by one definition or the other.
std::optional<std::string> altered_link(const Catalog& catalog, const CatalogChange& change);

}  // namespace freshet
