#pragma once

#include "codegen/emitter.h"
#include "codegen/shape.h"

namespace freshet::codegen {

/// Emits the whole body of the kernel of `shape`.
void generate(Emitter& emit, const Shape& shape);

}  // namespace freshet::codegen
