#pragma once

#include <cstdint>

#include "common/datum.h"

namespace freshet::functions {

/// A total that wraps around. Whatever the order of the terms, it is right whenever the true total fits.
template <class Signed, class Unsigned>
class [[gnu::packed, gnu::aligned(8)]] Wrapping {
 public:
  void add(Signed term, int64_t weight = 1) { bits_ += static_cast<Unsigned>(term) * static_cast<Unsigned>(weight); }
  void merge(const Wrapping& other) { bits_ += other.bits_; }
  Signed value() const { return static_cast<Signed>(bits_); }

 private:
  Unsigned bits_ = 0;
};

using Total64 = Wrapping<int64_t, uint64_t>;
using Total128 = Wrapping<Int128, UInt128>;

}  // namespace freshet::functions
