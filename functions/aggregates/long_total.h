#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "common/datum.h"

namespace freshet::functions {

/// Every finite T is a whole multiple of the least positive T. This is one as `digits * 2^shift` of that unit.
template <class T>
struct ScaledFloat {
  using Limits = std::numeric_limits<T>;

  static constexpr int kUnitExponent = Limits::min_exponent - Limits::digits;
  static constexpr size_t kBits = Limits::max_exponent - kUnitExponent;

  explicit ScaledFloat(T value) {
    constexpr int kFractionBits = Limits::digits - 1;
    const uint64_t bits = std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(std::abs(value));
    shift = std::max<uint64_t>(bits >> kFractionBits, 1) - 1;
    digits = static_cast<int64_t>(bits - (shift << kFractionBits));
    if (value < 0) digits = -digits;
  }

  int64_t digits;
  uint64_t shift;
};

/// A two's complement integer with room for weighted terms of `kBits` bits. It wraps around, as a Wrapping does.
template <size_t kBits>
struct LongTotal {
  static constexpr size_t kWords = (kBits + 64) / 64 + 1;

  /// Adds `term * 2^shift`.
  void add(Int128 term, uint64_t shift) {
    const uint64_t offset = shift % 64;
    uint64_t piece = static_cast<uint64_t>(term) << offset;
    Int128 carry = term >> (64 - offset);
    for (size_t i = shift / 64; i < kWords; ++i) {
      carry += __builtin_add_overflow(words[i], piece, &words[i]) ? 1 : 0;
      if (carry == 0) break;
      piece = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  void merge(const LongTotal& other) {
    UInt128 carry = 0;
    for (size_t i = 0; i < kWords; ++i) {
      carry += UInt128{words[i]} + other.words[i];
      words[i] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  bool negative() const { return words.back() >> 63 != 0; }

  std::array<uint64_t, kWords> magnitude() const {
    std::array<uint64_t, kWords> result = words;
    if (!negative()) return result;
    bool carry = true;
    for (uint64_t& word : result) carry = __builtin_add_overflow(~word, uint64_t{carry}, &word);
    return result;
  }

  std::array<uint64_t, kWords> words{};  ///< The least significant first.
};

}  // namespace freshet::functions
