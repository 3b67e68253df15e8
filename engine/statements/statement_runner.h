#pragma once

#include "engine/statements/invocation.h"

namespace freshet {

/// Checks the role's privileges, and runs a statement as far as its first row.
Started start_statement(const Invocation& invocation);

}  // namespace freshet
