#pragma once

// PostgreSQL's binary formats. All numbers are big-endian.
//
//   date, timestamps  days or microseconds since 2000-01-01; the least and greatest values are the infinities
//   interval          microseconds, days, months
//   numeric           four 16-bit words: the number of digits, the weight of the first, the sign and the scale; then
//                     digits in base 10,000
//   jsonb             a version, then text
//   array, vector     dimensions, whether it has a NULL, the elements' type; a length and a lower bound for each
//                     dimension; then a field for each element

#include <cstdint>

#include "functions/calendar.h"

namespace freshet::functions::binary {

inline constexpr int32_t kNullLength = -1;

inline constexpr int32_t kEpochDay = to_days({2000, 1, 1});
inline constexpr int64_t kEpochMicros = kEpochDay * kMicrosPerDay;

inline constexpr int kGroupDigits = 4;
inline constexpr int kGroupBase = 10'000;
inline constexpr uint16_t kMaxNumericScale = 0x3fff;
enum class Sign : uint16_t { Plus = 0, Minus = 0x4000, NaN = 0xc000, Infinity = 0xd000, MinusInfinity = 0xf000 };

inline constexpr char kJsonbVersion = 1;

inline constexpr int32_t kMaxDimensions = 6;
constexpr int32_t lower_bound_of(TypeId type) { return is_vector(type) ? 0 : 1; }
constexpr TypeId element_type_of(TypeId type) { return is_vector(type) ? vector_element(type) : element_of(type); }

}  // namespace freshet::functions::binary
