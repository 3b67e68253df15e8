#include "connectors/datagen/generator.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace freshet::datagen {
namespace {

/// The `index`th number of the sequence that `key` names.
uint64_t random(uint64_t key, uint64_t index) { return scramble(key + (index + 1) * 0x9e3779b97f4a7c15); }

uint64_t below(uint64_t bits, uint64_t limit) { return static_cast<uint64_t>(UInt128{bits} * limit >> 64); }

/// Stores `number(i)` in each row i.
void fill_whole(const Column& column, const Rows& rows, int scale, const auto& number) {
  with_layout(column.type.layout(), [&]<class T>() {
    for (size_t i = 0; i < rows.times.size(); ++i) {
      if constexpr (std::is_same_v<T, Decimal>) {
        column.as<T>()[i] = Decimal(number(i), scale);
      } else if constexpr (std::is_same_v<T, Interval>) {
        column.as<T>()[i] = Interval{static_cast<int64_t>(number(i))};
      } else if constexpr (std::is_integral_v<T>) {
        column.as<T>()[i] = static_cast<T>(number(i));
      }
    }
  });
}

int64_t divide_down(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }

}  // namespace

int64_t resolution(Type type) {
  const bool has_clock = type.id == TypeId::Time || is_timestamp(type.id);
  return has_clock && type.precision >= 0 && type.precision < 6 ? static_cast<int64_t>(power_of_ten(6 - type.precision))
                                                                : 1;
}

int64_t greatest_integer(Type type) { return std::numeric_limits<int64_t>::max() >> (64 - 8 * type.width()); }

Generator clock_time() {
  return {[](const Column& column, const Rows& rows) {
    const int64_t step = resolution(column.type);
    const int64_t divisor = column.type.id == TypeId::Date ? kMicrosPerDay : step;
    fill_whole(column, rows, 0, [&](size_t i) { return divide_down(rows.times[i], divisor) * step; });
  }};
}

Generator sequence(Type type, int64_t first) {
  const auto fill = [first](const Column& column, const Rows& rows) {
    fill_whole(column, rows, 0, [&](size_t i) { return Int128{first} + rows.first + i; });
  };
  const Int128 count = Int128{greatest_integer(type)} - first + 1;
  return {fill, 0, static_cast<uint64_t>(std::min<Int128>(count, std::numeric_limits<uint64_t>::max()))};
}

Generator one_of(uint64_t key, std::vector<Value> values) {
  size_t longest = 0;
  for (const Value& value : values) {
    if (holds_bytes(value.type().layout()) && !value.is_null()) {
      longest = std::max(longest, value.as<String>().size());
    }
  }
  const auto fill = [key, values = std::move(values)](const Column& column, const Rows& rows) {
    for (size_t i = 0; i < rows.times.size(); ++i) {
      column.set(i, values[below(random(key, rows.first + i), values.size())].data(), rows.arena);
    }
  };
  return {fill, longest};
}

Generator letters(uint64_t key, size_t length) {
  const auto fill = [key, length](const Column& column, const Rows& rows) {
    for (size_t i = 0; i < rows.times.size(); ++i) {
      const uint64_t row_key = random(key, rows.first + i);
      char* const text = rows.arena.allocate(length);
      for (size_t at = 0; at < length; ++at) text[at] = static_cast<char>('a' + below(random(row_key, at), 26));
      column.as<String>()[i] = String({text, length});
    }
  };
  return {fill, length};
}

Generator uuids(uint64_t key) {
  constexpr size_t kSize = 16;
  const auto fill = [key](const Column& column, const Rows& rows) {
    for (size_t i = 0; i < rows.times.size(); ++i) {
      char* const bytes = rows.arena.allocate(kSize);
      const uint64_t halves[] = {random(key, 2 * (rows.first + i)), random(key, 2 * (rows.first + i) + 1)};
      std::memcpy(bytes, halves, kSize);
      bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);  // Version 4.
      bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);  // The standard variant.
      column.as<String>()[i] = String({bytes, kSize});
    }
  };
  return {fill, kSize};
}

Generator float_range(uint64_t key, double least, double greatest) {
  return {[=](const Column& column, const Rows& rows) {
    for (size_t i = 0; i < rows.times.size(); ++i) {
      const double value = std::lerp(least, greatest, static_cast<double>(random(key, rows.first + i) >> 11) * 0x1p-53);
      if (column.type.id == TypeId::Float32) {
        column.as<float>()[i] = static_cast<float>(value);
      } else {
        column.as<double>()[i] = value;
      }
    }
  }};
}

Generator whole_range(uint64_t key, Int128 least, Int128 greatest, int scale) {
  return {[=](const Column& column, const Rows& rows) {
    const int64_t step = resolution(column.type);
    const UInt128 count = (static_cast<UInt128>(greatest) - static_cast<UInt128>(least)) / step + 1;
    fill_whole(column, rows, scale, [&](size_t i) {
      const uint64_t bits = random(key, rows.first + i);
      const UInt128 steps =
          count >> 32 == 0 ? below(bits, static_cast<uint64_t>(count)) : (UInt128{bits} << 64 | scramble(bits)) % count;
      return static_cast<Int128>(static_cast<UInt128>(least) + steps * step);
    });
  }};
}

}  // namespace freshet::datagen
