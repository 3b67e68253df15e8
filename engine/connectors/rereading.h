#pragma once

#include "engine/commit/coordinator.h"
#include "engine/database.h"

namespace freshet {

/// For recovery: fetches the rows for which the log has only a recipe. It waits for a system that is down, and throws
/// if records are gone, unless the options accept their loss.
Rereader source_rereader(codegen::Compiler& compiler, RowFiles& files, const DatabaseOptions& options);

}  // namespace freshet
