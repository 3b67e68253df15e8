#pragma once

#include "engine/statements/invocation.h"

namespace freshet {

/// Carries out the DDL whose one relation is a new view, sink or replacement, and returns once that can be read. A
/// small one is filled while writers wait, and any other beside them. Returns false as Invocation::change_catalog()
/// does.
///
/// A cancel or timeout undoes it. If the session ends instead, the backfill goes on.
bool build(const Invocation& invocation, CatalogRecord record, std::string_view tag, std::string_view names);

}  // namespace freshet
