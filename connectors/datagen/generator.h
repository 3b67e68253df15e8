#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "common/batch.h"
#include "formats/options.h"

namespace freshet::datagen {

/// Consecutive rows to be made.
struct Rows {
  uint64_t first;                  ///< Counted from the stream's creation.
  std::span<const int64_t> times;  ///< When each was due.
  Arena& arena;
};

/// Makes the values of one column. It keeps no state, so any row can be made again.
struct Generator {
  std::function<void(const Column& column, const Rows& rows)> fill;
  size_t text_bytes = 0;  ///< What one value takes from the arena, at most.
  uint64_t max_rows = std::numeric_limits<uint64_t>::max();
};

/// Takes the options of `field`. Throws if they are wrong.
Generator configure_column(const Field& field, bool is_event_time, uint64_t seed, ConnectorOptions& options);

/// The microseconds between neighbouring values of a timestamp type, and 1 for other types.
int64_t resolution(Type type);

/// The greatest value of an integer type.
int64_t greatest_integer(Type type);

/// Each `key` gives its own random numbers.
Generator clock_time();
Generator sequence(Type type, int64_t first);
Generator one_of(uint64_t key, std::vector<Value> values);
Generator letters(uint64_t key, size_t length);
Generator uuids(uint64_t key);
Generator float_range(uint64_t key, double least, double greatest);

/// For types whose values are whole numbers of something: days, microseconds, or the units of a NUMERIC of `scale`.
Generator whole_range(uint64_t key, Int128 least, Int128 greatest, int scale);

/// A bijection in which every bit of the input affects every bit of the output (the finaliser of SplitMix64).
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace freshet::datagen
