#pragma once

// The patterns with which to_char writes times, and to_timestamp and to_date read them.

#include <string_view>
#include <vector>

#include "functions/result.h"

namespace freshet::functions {

enum class TimeField : uint8_t {
  Literal,  ///< One character.
  Exact,    ///< FX, after which input has no spare spaces.
  // Words.
  Meridiem,
  Era,
  MonthName,
  DayName,
  RomanMonth,
  ZoneName,
  ZoneOffset,
  ZoneHour,
  // Numbers.
  ZoneMinute,
  Hour12,
  Hour24,
  Minute,
  Second,
  Fraction,
  SecondOfDay,
  Century,
  Year,
  YearWithComma,
  Quarter,
  Month,
  WeekOfYear,
  WeekOfMonth,
  DayOfYear,
  DayOfMonth,
  DayOfWeek,
  Julian,
  IsoYear,
  IsoWeek,
  IsoDayOfYear,
  IsoDayOfWeek,
};

struct TimePatternItem {
  TimeField field = TimeField::Literal;
  std::string_view text;  ///< As written, which gives a word its case and its dots.
  int width = 0;
  bool compact = false;      ///< FM: no padding.
  bool quoted = false;       ///< A literal in double quotes.
  std::string_view ordinal;  ///< "TH", "th" or empty.

  bool is_number() const { return field >= TimeField::ZoneMinute; }
};

inline constexpr size_t kMaxPatternSize = 4096;

/// The items point into a copy of the pattern, and last until this thread's next call.
Result<const std::vector<TimePatternItem>*> parse_time_pattern(CallContext& context, std::string_view pattern);

[[gnu::cold]] Outcome pattern_too_long(CallContext& context);

/// "st", "nd", "rd" or "th" for a number that ends in `digits`.
std::string_view ordinal_suffix(std::string_view digits, bool upper_case);

/// From 1 to 3999, in upper case.
std::string roman_numeral(int64_t number);

}  // namespace freshet::functions
