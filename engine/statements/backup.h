#pragma once

#include "engine/statements/invocation.h"

namespace freshet {

/// Writes a checkpoint, and copies it with the row files that it names. Commits and further checkpoints go on.
Tag run(const Invocation& invocation, const planned::Backup& statement);

}  // namespace freshet
