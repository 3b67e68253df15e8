#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "parser/errors.h"
#include "parser/parser.h"

namespace freshet::syntax {

/// Measures a subtree while it is built from the leaves up. `tallest` is shared by all Heights of a statement, and is
/// the height of the tallest tree finished since the innermost Height began.
class Height {
 public:
  explicit Height(size_t& tallest) : tallest_(tallest), tallest_sibling_(std::exchange(tallest, 0)) {}
  ~Height() { tallest_ = std::max(tallest_, tallest_sibling_); }
  Height(const Height&) = delete;
  Height& operator=(const Height&) = delete;

  /// Counts a node above all that was built in this scope.
  void grow(size_t position) {
    if (++tallest_ > kMaxNesting) throw too_deep(position);
  }

 private:
  size_t& tallest_;
  size_t tallest_sibling_;
};

/// Counts a level on the way down, where a Height would notice too late to save the stack.
class Descent {
 public:
  Descent(size_t& depth, size_t position) : depth_(depth) {
    if (++depth_ > kMaxNesting) throw too_deep(position);
  }
  ~Descent() { --depth_; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  size_t& depth_;
};

}  // namespace freshet::syntax
