#pragma once

// What the text of a timestamp and that of an interval have in common.

#include <charconv>
#include <cmath>

#include "functions/calendar.h"
#include "functions/scanner.h"

namespace freshet::functions {

/// Takes a point and the digits after it, if they come next.
inline double read_fraction(Scanner& scanner) {
  const char* const start = scanner.rest().data();
  double fraction = 0;
  if (scanner.accept('.')) std::from_chars(start, start + 1 + scanner.digits().size(), fraction);
  return fraction;
}

struct ClockTime {
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  double fraction = 0;

  /// The 60th second is a leap second, and reads as the start of the next minute.
  bool in_range() const { return minute < 60 && second <= 60; }

  Int128 micros() const {
    return ((Int128{hour} * 60 + minute) * 60 + second) * kMicrosPerSecond + std::llrint(fraction * 1e6);
  }
};

/// Reads the rest of H:M, H:M:S, H:M:S.F or M:S.F, from the first colon on.
inline ClockTime read_clock(Scanner& scanner, int64_t first) {
  scanner.accept(':');
  const int64_t second = saturated_value(scanner.digits());
  if (scanner.peek() == '.') return {0, first, second, read_fraction(scanner)};
  if (!scanner.accept(':')) return {first, second};
  return {first, second, saturated_value(scanner.digits()), read_fraction(scanner)};
}

}  // namespace freshet::functions
