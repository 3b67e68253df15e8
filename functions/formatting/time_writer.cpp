// to_char of timestamps and intervals.

#include <fmt/core.h>

#include "functions/builtins.h"
#include "functions/formatting/time_pattern.h"
#include "functions/scanner.h"
#include "functions/text.h"
#include "functions/time/words.h"
#include "functions/time/zone.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;
using enum TimeField;

/// What a pattern can show. The fields of an interval may be negative, and its hours may pass 24.
struct Shown {
  CivilDate date;
  int64_t clock = 0;
  std::optional<int64_t> day;  ///< None for an interval.
  int64_t zone_offset = 0;
  Text zone_name;

  int64_t year_of_era(int64_t year) const { return day && year <= 0 ? 1 - year : year; }
  int64_t day_of_year() const {
    return day ? *day - to_days({date.year, 1, 1}) + 1 : (date.year * 12 + date.month) * 30 + date.day;
  }
};

bool needs_calendar(TimeField field) {
  return (field >= Era && field <= ZoneMinute && field != RomanMonth) || field >= DayOfWeek;
}

int64_t last_digits(int64_t year, int width) {
  return width < 4 ? year % static_cast<int64_t>(power_of_ten(width)) : year;
}

int64_t number_of(const TimePatternItem& item, const Shown& shown) {
  const int64_t hour = shown.clock / kMicrosPerHour;
  const int64_t year = shown.date.year;
  const int64_t day = shown.day.value_or(0);
  switch (item.field) {
    case ZoneMinute:
      return std::abs(shown.zone_offset) / kMicrosPerMinute % 60;
    case Hour12:
      return hour % 12 == 0 ? 12 : hour % 12;
    case Hour24:
      return hour;
    case Minute:
      return shown.clock / kMicrosPerMinute % 60;
    case Second:
      return shown.clock / kMicrosPerSecond % 60;
    case Fraction:
      return shown.clock % kMicrosPerSecond / static_cast<int64_t>(power_of_ten(6 - item.width));
    case SecondOfDay:
      return shown.clock / kMicrosPerSecond;
    case Century:
      return !shown.day ? year / 100 : year > 0 ? (year + 99) / 100 : year / 100 - 1;
    case Quarter:
      return (shown.date.month - 1) / 3 + 1;
    case Month:
      return shown.date.month;
    case WeekOfYear:
      return (shown.day_of_year() - 1) / 7 + 1;
    case WeekOfMonth:
      return (int64_t{shown.date.day} - 1) / 7 + 1;
    case DayOfYear:
      return shown.day_of_year();
    case DayOfMonth:
      return shown.date.day;
    case DayOfWeek:
      return (days_since_monday(day) + 1) % 7 + 1;
    case Julian:
      return day + kJulianDayOfEpoch;
    case IsoYear:
      return last_digits(shown.year_of_era(iso_year_of(day)), item.width);
    case IsoWeek:
      return (day - start_of_iso_year(iso_year_of(day))) / 7 + 1;
    case IsoDayOfYear:
      return day - start_of_iso_year(iso_year_of(day)) + 1;
    case IsoDayOfWeek:
      return days_since_monday(day) + 1;
    default:
      return last_digits(shown.year_of_era(year), item.width);
  }
}

void write_number(std::string& out, const TimePatternItem& item, const Shown& shown) {
  const TimeField field = item.field;
  if (field == Quarter && shown.date.month == 0) return;
  const int64_t number = number_of(item, shown);
  const bool sign_is_extra = field != Fraction && field != WeekOfYear && field != DayOfYear && field != DayOfMonth;
  const bool negative = field == Hour12 ? shown.clock <= -kMicrosPerHour
                        : field == Year ? shown.day == std::nullopt && shown.date.year < 0
                                        : number < 0;
  int width = item.width + (negative && sign_is_extra && item.width > 1 ? 1 : 0);
  if (field == SecondOfDay || (item.compact && field != Fraction && field != ZoneMinute)) width = 1;
  const std::string digits = field == YearWithComma ? fmt::format("{},{:03}", number / 1000, number % 1000)
                                                    : fmt::format("{:0{}}", number, width);
  out += digits;
  if (!item.ordinal.empty()) out += ordinal_suffix(digits, item.ordinal == "TH");
}

std::string word_of(const TimePatternItem& item, const Shown& shown) {
  const bool dotted = item.text.ends_with('.');
  const int month = shown.date.month;
  switch (item.field) {
    case Meridiem:
      return shown.clock / kMicrosPerHour % 24 >= 12 ? (dotted ? "p.m." : "pm") : (dotted ? "a.m." : "am");
    case Era:
      return shown.date.year <= 0 ? (dotted ? "b.c." : "bc") : (dotted ? "a.d." : "ad");
    case MonthName:
      return std::string(kMonthNames[month - 1].substr(0, item.width));
    case DayName:
      return std::string(kDayNames[days_since_monday(shown.day.value_or(0))].substr(0, item.width));
    case RomanMonth:
      return roman_numeral(month > 0             ? month
                           : month < 0           ? 13 + month
                           : shown.date.year < 0 ? 1
                           : shown.date.year > 0 ? 12
                                                 : 0);
    default:
      return std::string(shown.zone_name);
  }
}

void write_word(std::string& out, const TimePatternItem& item, const Shown& shown) {
  std::string word = word_of(item, shown);
  // The first letter takes the case of the pattern's first, and the others that of its last.
  const char last = item.text[item.text.size() - (item.text.ends_with('.') ? 2 : 1)];
  for (size_t i = 0; i < word.size(); ++i) {
    const char model = i == 0 ? item.text[0] : last;
    word[i] = model == to_upper(model) ? to_upper(word[i]) : to_lower(word[i]);
  }
  if (!item.compact && !word.empty()) word.resize(std::max<size_t>(word.size(), item.width), ' ');
  out += word;
}

void write_offset(std::string& out, const TimePatternItem& item, int64_t offset) {
  const int64_t minutes = std::abs(offset) / kMicrosPerMinute;
  out +=
      fmt::format("{}{:0{}}", offset < 0 ? '-' : '+', minutes / 60, item.compact && item.field == ZoneOffset ? 1 : 2);
  if (item.field == ZoneOffset && offset % kMicrosPerHour != 0) out += fmt::format(":{:02}", minutes % 60);
}

NullableResult<Text> write(CallContext& context, const Shown& shown, Text pattern) {
  if (pattern.empty()) return Outcome::Null;
  const auto [items, outcome] = parse_time_pattern(context, pattern);
  if (outcome == Outcome::Failed) return outcome;
  std::string out;
  for (const TimePatternItem& item : *items) {
    if (!shown.day && needs_calendar(item.field)) {
      return context.fail(
          Error(sqlstate::kInvalidDatetimeFormat, "invalid format specification for an interval value")
              .with_hint(fmt::format("An interval has no place in the calendar to give {}.", item.text)));
    }
    if (item.field == Literal) {
      out += item.text;
    } else if (item.is_number()) {
      write_number(out, item, shown);
    } else if (item.field == ZoneOffset || item.field == ZoneHour) {
      write_offset(out, item, shown.zone_offset);
    } else if (item.field != Exact) {
      write_word(out, item, shown);
    }
  }
  return copy_text(context, out);
}

NullableResult<Text> timestamp_to_char(CallContext& context, Timestamp time, Text pattern) {
  if (!time.is_finite()) return Outcome::Null;
  return write(context, {to_civil(time.day()), time.time_of_day(), time.day()}, pattern);
}

NullableResult<Text> instant_to_char(CallContext& context, TimestampTz time, Text pattern, Text zone_name) {
  if (!time.is_finite()) return Outcome::Null;
  const auto [zone, outcome] = zone_in_force(context, zone_name);
  if (outcome == Outcome::Failed) return outcome;
  const Timestamp local = zone.local(time);
  return write(context,
               {to_civil(local.day()), local.time_of_day(), local.day(), local.micros - time.micros,
                zone.abbreviation_at(time.micros)},
               pattern);
}

NullableResult<Text> interval_to_char(CallContext& context, Interval interval, Text pattern) {
  return write(context, {{interval.months / 12, interval.months % 12, interval.days}, interval.micros}, pattern);
}

}  // namespace

void register_time_writer(Registry& registry) {
  registry.add<timestamp_to_char>("to_char");
  registry.add<instant_to_char>("to_char").zoned();
  registry.add<interval_to_char>("to_char");
}

}  // namespace freshet::functions
