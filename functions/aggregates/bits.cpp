// bit_and, bit_or and bit_xor. The layout of the state is part of the data format.

#include <bit>

#include "functions/builtins.h"
#include "functions/wrapping.h"

namespace freshet::functions {
namespace {

/// Counts the rows that have each bit, so that rows can be taken back.
template <class T>
struct BitCounts {
  static constexpr bool kInvertible = true;
  static constexpr size_t kBits = 8 * sizeof(T);

  void add(T value, int64_t weight) {
    rows.add(weight);
    for (uint64_t bits = static_cast<std::make_unsigned_t<T>>(value); bits != 0; bits &= bits - 1) {
      ones[std::countr_zero(bits)].add(weight);
    }
  }
  void merge(const BitCounts& other) {
    rows.merge(other.rows);
    for (size_t i = 0; i < kBits; ++i) ones[i].merge(other.ones[i]);
  }

  Total64 rows;
  Total64 ones[kBits];
};

bool in_all(int64_t ones, int64_t rows) { return ones == rows; }
bool in_any(int64_t ones, int64_t /*rows*/) { return ones != 0; }
bool in_odd(int64_t ones, int64_t /*rows*/) { return ones % 2 != 0; }

template <class T, auto kIsSet>
NullableResult<T> combine_bits(CallContext&, const BitCounts<T>& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  uint64_t bits = 0;
  for (size_t i = 0; i < state.kBits; ++i) bits |= uint64_t{kIsSet(state.ones[i].value(), state.rows.value())} << i;
  return static_cast<T>(bits);
}

template <class T>
void add_for_type(Registry& registry) {
  registry.add_accumulator<T, combine_bits<T, in_all>>("bit_and");
  registry.add_accumulator<T, combine_bits<T, in_any>>("bit_or");
  registry.add_accumulator<T, combine_bits<T, in_odd>>("bit_xor");
}

}  // namespace

void register_bit_aggregates(Registry& registry) {
  add_for_type<int16_t>(registry);
  add_for_type<int32_t>(registry);
  add_for_type<int64_t>(registry);
}

}  // namespace freshet::functions
