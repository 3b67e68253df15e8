#pragma once

#include <array>
#include <optional>

#include "functions/formatting/time_pattern.h"

namespace freshet::functions {

/// What a text says under a pattern, before it is checked against the calendar. Names of months count as Month, and
/// those of days as DayOfWeek; ISO fields count as their Gregorian kin; Meridiem is 1 for PM, and Era 1 for BC.
struct TimeFields {
  std::array<std::optional<int64_t>, static_cast<size_t>(TimeField::IsoDayOfWeek) + 1> values;
  bool iso = false;
  bool twelve_hours = false;
  bool short_year = false;  ///< It has at most two digits, so that a century completes it.
  int zone_sign = 1;
  int precision = 6;

  std::optional<int64_t>& operator[](TimeField field) { return values[static_cast<size_t>(field)]; }
  const std::optional<int64_t>& operator[](TimeField field) const { return values[static_cast<size_t>(field)]; }
};

/// Whatever is left of the text or of the pattern when the other ends is ignored.
Result<TimeFields> read_time_fields(CallContext& context, std::string_view text, std::string_view pattern);

}  // namespace freshet::functions
