#include <optional>

#include "functions/failures.h"
#include "functions/scanner.h"
#include "functions/time/reader.h"
#include "functions/time_text.h"

namespace freshet::functions {
namespace {

constexpr size_t kIsoDateSize = 10;
constexpr size_t kIsoTimestampSize = 19;

/// Negative unless both are digits.
int two_digits(const char* at) { return is_digit(at[0]) && is_digit(at[1]) ? (at[0] - '0') * 10 + (at[1] - '0') : -1; }

// The fast paths read only what is plainly valid, and leave every other text and every error to read_time.

/// YYYY-MM-DD.
[[gnu::always_inline]] inline std::optional<int64_t> read_iso_date(const char* at) {
  const int century = two_digits(at);
  const int year_of_century = two_digits(at + 2);
  const int month = two_digits(at + 5);
  const int day = two_digits(at + 8);
  const int year = century * 100 + year_of_century;
  if (century < 1 || year_of_century < 0 || at[4] != '-' || at[7] != '-' || month < 1 || month > 12 || day < 1 ||
      (day > 28 && day > days_in_month(year, month))) {
    return std::nullopt;
  }
  return to_days({year, month, day});
}

/// Z, or a sign and HH or HH:MM.
std::optional<int64_t> read_iso_zone(std::string_view text) {
  if (text == "Z") return 0;
  if ((text[0] != '+' && text[0] != '-') || (text.size() != 3 && (text.size() != 6 || text[3] != ':'))) {
    return std::nullopt;
  }
  const int hours = two_digits(&text[1]);
  const int minutes = text.size() == 6 ? two_digits(&text[4]) : 0;
  if (hours < 0 || hours > 15 || minutes < 0 || minutes > 59) return std::nullopt;
  return (hours * 60 + minutes) * (text[0] == '-' ? -kMicrosPerMinute : kMicrosPerMinute);
}

/// YYYY-MM-DD HH:MM:SS with a space or a T, up to six decimals, and a zone.
std::optional<int64_t> read_iso_timestamp(std::string_view text, bool zoned, std::string_view time_zone) {
  if (text.size() < kIsoTimestampSize) return std::nullopt;
  const std::optional<int64_t> day = read_iso_date(text.data());
  const auto hour = static_cast<unsigned>(two_digits(&text[11]));
  const auto minute = static_cast<unsigned>(two_digits(&text[14]));
  const auto second = static_cast<unsigned>(two_digits(&text[17]));
  if (!day || (text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' || hour > 23 || minute > 59 ||
      second > 59) {
    return std::nullopt;
  }
  int64_t micros = *day * kMicrosPerDay + ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
  size_t at = kIsoTimestampSize;
  if (at < text.size() && text[at] == '.') {
    static constexpr int64_t kPlaces[] = {100'000, 10'000, 1'000, 100, 10, 1};
    ++at;
    for (const int64_t place : kPlaces) {
      if (at == text.size() || !is_digit(text[at])) break;
      micros += (text[at++] - '0') * place;
    }
  }
  if (at == text.size()) {
    const std::optional<Zone> zone = zoned ? find_zone(time_zone) : Zone();
    return zone ? std::optional(micros - zone->offset_of_local(micros)) : std::nullopt;
  }
  const std::optional<int64_t> offset = read_iso_zone(text.substr(at));
  if (!offset) return std::nullopt;
  return zoned ? micros - *offset : micros;
}

template <class T>
std::optional<T> read_special_value(std::string_view text) {
  text = trim_spaces(text);
  if (is_word(text, "infinity")) return std::numeric_limits<T>::max();
  if (is_word(text, "-infinity")) return std::numeric_limits<T>::min();
  if (is_word(text, "epoch")) return 0;
  return std::nullopt;
}

[[gnu::noinline]] Result<Timestamp> parse_any_timestamp(CallContext& context, std::string_view text, TypeId type,
                                                        std::string_view time_zone) {
  if (const std::optional<int64_t> special = read_special_value<int64_t>(text)) return Timestamp{*special};
  const auto [time, outcome] = read_time(context, text, type);
  if (outcome == Outcome::Failed) return outcome;
  Int128 micros = Int128{time.day} * kMicrosPerDay + time.time_of_day;
  if (type == TypeId::TimestampTz && fits<int64_t>(micros)) {
    const Result<Zone> zone = time.zone ? *time.zone : zone_in_force(context, time_zone);
    if (zone.failed()) return Outcome::Failed;
    micros -= zone.value.offset_of_local(static_cast<int64_t>(micros));
  }
  if (!Timestamp::in_range(micros)) {
    return fail_quoting(context, sqlstate::kDatetimeFieldOverflow, "timestamp out of range: {}", text);
  }
  return Timestamp{static_cast<int64_t>(micros)};
}

}  // namespace

Result<Date> parse_date(CallContext& context, std::string_view text) {
  if (text.size() == kIsoDateSize) {
    if (const std::optional<int64_t> day = read_iso_date(text.data())) return Date{static_cast<int32_t>(*day)};
  }
  if (const std::optional<int32_t> special = read_special_value<int32_t>(text)) return Date{*special};
  const auto [time, outcome] = read_time(context, text, TypeId::Date);
  if (outcome == Outcome::Failed) return outcome;
  if (!Date::in_range(time.day)) {
    return fail_quoting(context, sqlstate::kDatetimeFieldOverflow, "date out of range: {}", text);
  }
  return Date{static_cast<int32_t>(time.day)};
}

Result<Timestamp> parse_timestamp(CallContext& context, std::string_view text, TypeId type,
                                  std::string_view time_zone) {
  if (const std::optional<int64_t> micros = read_iso_timestamp(text, type == TypeId::TimestampTz, time_zone)) {
    return Timestamp{*micros};
  }
  return parse_any_timestamp(context, text, type, time_zone);
}

Result<Time> parse_time(CallContext& context, std::string_view text) {
  const auto [time, outcome] = read_time(context, text, TypeId::Time);
  if (outcome == Outcome::Failed) return outcome;
  return Time{time.time_of_day};
}

}  // namespace freshet::functions
