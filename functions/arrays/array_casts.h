#pragma once

#include "functions/builtins.h"

namespace freshet::functions {

/// Gives arrays the casts that their elements have. Comes after all of those.
void derive_array_casts(Registry& registry);

}  // namespace freshet::functions
