#include <charconv>
#include <cstdlib>

#include "functions/time/zone.h"
#include "functions/time_text.h"

namespace freshet::functions {
namespace {

char* copy(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

char* print_number(char* out, int64_t value) { return std::to_chars(out, out + 20, value).ptr; }

/// At least two digits.
char* print_padded(char* out, int64_t value) {
  if (value >= 100) return print_number(out, value);
  *out++ = static_cast<char>('0' + value / 10);
  *out++ = static_cast<char>('0' + value % 10);
  return out;
}

char* print_day(char* out, CivilDate date) {
  const int64_t year = date.year > 0 ? date.year : 1 - date.year;
  out = print_padded(print_padded(out, year / 100), year % 100);
  *out++ = '-';
  out = print_padded(out, date.month);
  *out++ = '-';
  return print_padded(out, date.day);
}

char* print_era(char* out, CivilDate date) { return date.year > 0 ? out : copy(out, " BC"); }

/// Leaves out the sign.
char* print_clock(char* out, int64_t micros) {
  out = print_padded(out, std::abs(micros / kMicrosPerHour));
  micros = std::abs(micros % kMicrosPerHour);
  *out++ = ':';
  out = print_padded(out, micros / kMicrosPerMinute);
  *out++ = ':';
  out = print_padded(out, micros / kMicrosPerSecond % 60);
  int64_t fraction = micros % kMicrosPerSecond;
  if (fraction != 0) *out++ = '.';
  for (; fraction != 0; fraction = fraction % 100'000 * 10) *out++ = static_cast<char>('0' + fraction / 100'000);
  return out;
}

/// Leaves out minutes and seconds that are zero.
char* print_offset(char* out, int64_t offset) {
  *out++ = offset < 0 ? '-' : '+';
  return print_clock(out, offset) - (offset % kMicrosPerHour == 0 ? 6 : offset % kMicrosPerMinute == 0 ? 3 : 0);
}

char* print_timestamp(char* out, Timestamp time, std::optional<int64_t> offset) {
  if (!time.is_finite()) return copy(out, time.micros > 0 ? "infinity" : "-infinity");
  const CivilDate date = to_civil(time.day());
  out = print_day(out, date);
  *out++ = ' ';
  out = print_clock(out, time.time_of_day());
  return print_era(offset ? print_offset(out, *offset) : out, date);
}

}  // namespace

char* print(char* out, Date date) {
  if (!date.is_finite()) return copy(out, date.days > 0 ? "infinity" : "-infinity");
  const CivilDate civil = to_civil(date.days);
  return print_era(print_day(out, civil), civil);
}

char* print(char* out, Timestamp time) { return print_timestamp(out, time, std::nullopt); }
char* print(char* out, Time time) { return print_clock(out, time.micros); }

char* print(char* out, TimestampTz time, std::string_view time_zone) {
  // In a zone that has left the database, UTC still names the right instant.
  const int64_t offset = time.is_finite() ? find_zone(time_zone).value_or(Zone()).offset_at(time.micros) : 0;
  return print_timestamp(out, {time.micros + offset}, offset);
}

char* print(char* out, const Interval& interval) {
  const char* const start = out;
  bool after_negative = false;
  const auto begin_part = [&](int64_t value) {
    if (out != start) *out++ = ' ';
    if (value < 0) *out++ = '-';
    if (value > 0 && after_negative) *out++ = '+';
    after_negative = value < 0;
  };
  const auto print_part = [&](int64_t value, std::string_view unit) {
    if (value == 0) return;
    begin_part(value);
    out = copy(print_number(out, std::abs(value)), unit);
    if (value != 1) *out++ = 's';
  };
  print_part(interval.months / 12, " year");
  print_part(interval.months % 12, " mon");
  print_part(interval.days, " day");
  if (interval.micros == 0 && out != start) return out;
  begin_part(interval.micros);
  return print_clock(out, interval.micros);
}

}  // namespace freshet::functions
