#pragma once

#include <string>

#include "codegen/shape.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace freshet::codegen {

/// Adds the kernel of `shape` to an empty module, with the hot functions that it calls inlined, and optimises it.
void generate_optimised(llvm::Module& module, const std::string& name, const Shape& shape, llvm::TargetMachine& target);

}  // namespace freshet::codegen
