#pragma once

// Dates and timestamps on the proleptic Gregorian calendar. Years are astronomical: year 0 is 1 BC.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "common/datum.h"

namespace freshet::functions {

inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kJulianDayOfEpoch = 2'440'588;

/// These two take a positive divisor.
constexpr int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t floor_mod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

template <class T>
constexpr bool fits(Int128 value) {
  return value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max();
}

/// Whether the whole part of `value` fits. NaN does not.
template <class T>
constexpr bool float_fits(double value) {
  constexpr auto kLeast = static_cast<double>(std::numeric_limits<T>::min());
  return value >= kLeast && value < -kLeast;
}

struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;
};

constexpr bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int days_in_month(int64_t year, int month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + (month + month / 8) % 2;
}

// The conversions count years from March, so that a leap day ends its year. Five months then always have 153 days.
inline constexpr int64_t kDaysFromMarchOfYearZero = 719'468;

constexpr int64_t to_days(CivilDate date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int month = date.month + (date.month <= 2 ? 9 : -3);
  const int64_t centuries = floor_div(year, 100);
  const int64_t leap_days = (year >> 2) - centuries + (centuries >> 2);
  return year * 365 + leap_days + (153 * month + 2) / 5 + date.day - 1 - kDaysFromMarchOfYearZero;
}

constexpr CivilDate to_civil(int64_t days) {
  constexpr int64_t kDaysIn400Years = 146'097;
  constexpr int64_t kDaysIn4Years = 1'461;
  const int64_t quarter_days = 4 * (days + kDaysFromMarchOfYearZero) + 3;
  const int64_t in_century = floor_mod(quarter_days, kDaysIn400Years) | 3;
  const int64_t year = 100 * floor_div(quarter_days, kDaysIn400Years) + in_century / kDaysIn4Years;
  const auto day_of_year = static_cast<int>(in_century % kDaysIn4Years / 4);
  const int month = (5 * day_of_year + 2) / 153;
  const int day = day_of_year - (153 * month + 2) / 5 + 1;
  return month < 10 ? CivilDate{year, month + 3, day} : CivilDate{year + 1, month - 9, day};
}

/// 0 for a Monday.
constexpr int64_t days_since_monday(int64_t days) { return floor_mod(days + 3, 7); }

/// A week belongs to the ISO year of its Thursday.
constexpr int64_t iso_year_of(int64_t days) { return to_civil(days + 3 - days_since_monday(days)).year; }

constexpr int64_t start_of_iso_year(int64_t year) {
  const int64_t in_first_week = to_days({year, 1, 4});
  return in_first_week - days_since_monday(in_first_week);
}

struct Date {
  static constexpr int32_t kInfinity = std::numeric_limits<int32_t>::max();
  static constexpr int32_t kMinusInfinity = std::numeric_limits<int32_t>::min();
  static constexpr int64_t kFirst = -kJulianDayOfEpoch;
  static constexpr int64_t kEnd = to_days({5'874'898, 1, 1});

  static constexpr bool in_range(int64_t days) { return days >= kFirst && days < kEnd; }
  constexpr bool is_finite() const { return days != kInfinity && days != kMinusInfinity; }

  int32_t days = 0;
};

struct Timestamp {
  static constexpr int64_t kFirst = Date::kFirst * kMicrosPerDay;
  static constexpr int64_t kEnd = to_days({294'247, 1, 1}) * kMicrosPerDay;  ///< The last whole year in 64 bits.

  static constexpr bool in_range(int64_t micros) { return micros >= kFirst && micros < kEnd; }
  static constexpr bool in_range(Int128 micros) { return micros >= kFirst && micros < kEnd; }
  constexpr bool is_finite() const { return micros != kTimeInfinity && micros != kTimeMinusInfinity; }
  constexpr int64_t day() const { return floor_div(micros, kMicrosPerDay); }
  constexpr int64_t time_of_day() const { return floor_mod(micros, kMicrosPerDay); }

  int64_t micros = 0;
};

struct TimestampTz : Timestamp {};

/// A time of day, from 00:00 to 24:00.
struct Time {
  int64_t micros = 0;
};

}  // namespace freshet::functions
