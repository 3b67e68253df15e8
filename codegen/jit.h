#pragma once

#include <memory>
#include <string>

#include "codegen/shape.h"

namespace freshet::codegen {

enum class Tier : uint8_t {
  Quick,      ///< No passes and the fast instruction selector; functions are called through their addresses.
  Optimised,  ///< Functions inlined, and -O2.
};

/// Runs rows from `begin` up to `end`. Returns `end`, or the row that failed, whose error is then in the frame's
/// context.
using KernelFunction = size_t (*)(Frame* frame, size_t begin, size_t end);

/// Machine code, which is freed with this object.
struct Code {
  KernelFunction function = nullptr;
  size_t instructions = 0;  ///< Of its IR.
  std::shared_ptr<void> memory;
};

/// Turns shapes into machine code, on any number of threads. Code is for the baseline processor, as the program's own
/// is, so that both tiers and constant folding round floats alike.
class Jit {
 public:
  Jit();

  Code compile(const Shape& shape, Tier tier);

  /// The optimised IR.
  std::string print(const Shape& shape);

 private:
  struct State;
  std::shared_ptr<State> state_;  // Shared with each Code.
};

}  // namespace freshet::codegen
