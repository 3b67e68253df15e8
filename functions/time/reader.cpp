#include "functions/time/reader.h"

#include "functions/failures.h"
#include "functions/time/clock_text.h"
#include "functions/time/words.h"

namespace freshet::functions {
namespace {

constexpr size_t kMaxTimeText = 128;
constexpr int64_t kMaxZoneHours = 15;

bool is_date_separator(char c) { return c == '-' || c == '/' || c == '.'; }

/// Fields come in almost any order, and each at most once. A bare number is the field that is most plainly missing.
class TimeReader {
 public:
  TimeReader(CallContext& context, std::string_view text, TypeId type)
      : context_(context), text_(text), type_(type), scanner_(text) {}

  Result<WrittenTime> read() {
    bool valid = trim_spaces(text_).size() <= kMaxTimeText;
    while (valid) {
      scanner_.take_while([](char c) { return is_space(c) || c == ','; });
      if (scanner_.done()) return finish();
      const char next = scanner_.peek();
      valid = is_digit(next) ? read_numeric() : is_letter(next) ? read_word() : read_zone_offset();
    }
    return refused_ ? Outcome::Failed : invalid_input(context_, type_, text_);
  }

 private:
  // Each `read_` and `take_` says whether the text is still valid.

  bool read_numeric() {
    Scanner ahead = scanner_;
    const std::string_view digits = ahead.digits();
    if (ahead.peek() == ':') {
      scanner_ = ahead;
      return set(clock_, read_clock(scanner_, saturated_value(digits)));
    }
    const bool lone_clock = type_ == TypeId::Time && !clock_ && ahead.peek() != '/' &&
                            (digits.size() == 6 || (digits.size() == 4 && !is_date_separator(ahead.peek())));
    if (!has_date() && !lone_clock && is_date_separator(ahead.peek())) return read_joined_date();
    scanner_ = ahead;
    if (has_date() || lone_clock) return take_compact_clock(digits);
    if (digits.size() < 6 || year_ || month_ || day_) return take_date_number(digits);
    const size_t year_digits = digits.size() - 4;
    take_year(digits.substr(0, year_digits));
    month_ = saturated_value(digits.substr(year_digits, 2));
    day_ = saturated_value(digits.substr(year_digits + 2));
    return true;
  }

  /// 1999-01-08, 1/8/1999, 08-Jan-99 or 1999.008.
  bool read_joined_date() {
    std::string_view numbers[3];
    size_t count = 0;
    char separator = '\0';
    do {
      if (count == std::size(numbers)) return false;
      if (is_digit(scanner_.peek())) {
        numbers[count++] = scanner_.digits();
      } else {
        const std::optional<int> month = find_month(scanner_.letters());
        if (!month || !set<int64_t>(month_, *month)) return false;
        named_month_ = true;
      }
      if (separator == '\0') separator = scanner_.peek();
    } while (count + (named_month_ ? 1 : 0) < 3 && scanner_.accept(separator));
    if (scanner_.peek() == separator) return false;  // The end of 2024-01-02-12 is no zone.
    return std::all_of(numbers, numbers + count, [&](std::string_view digits) { return take_date_number(digits); }) &&
           has_date();
  }

  bool take_date_number(std::string_view digits) {
    const int64_t value = saturated_value(digits);
    const bool long_number = digits.size() >= 3;
    if (has_date()) return false;
    if (year_ && !month_ && !day_ && digits.size() == 3 && value >= 1 && value <= 366) {
      day_of_year_ = value;
    } else if (!month_) {
      if (long_number && !year_ && !day_) return take_year(digits);
      month_ = value;
    } else if (day_ || (named_month_ && long_number && !year_)) {
      return take_year(digits);
    } else {
      day_ = value;
    }
    return true;
  }

  bool take_year(std::string_view digits) {
    short_year_ = digits.size() <= 2;
    return set(year_, saturated_value(digits));
  }

  /// HHMM or HHMMSS.
  bool take_compact_clock(std::string_view digits) {
    if (digits.size() != 4 && digits.size() != 6) return false;
    return set(clock_, {saturated_value(digits.substr(0, 2)), saturated_value(digits.substr(2, 2)),
                        saturated_value(digits.substr(4)), read_fraction(scanner_)});
  }

  bool read_word() {
    const Scanner start = scanner_;
    const std::string_view word = scanner_.letters();
    if (const std::optional<int> month = find_month(word)) {
      if (!is_date_separator(scanner_.peek()) || !is_digit(scanner_.peek(1))) {
        scanner_.accept('.');
        return take_named_month(*month);
      }
      scanner_ = start;
      return read_joined_date();
    }
    if (is_word(word, "t")) return (has_date() || type_ == TypeId::Time) && is_digit(scanner_.peek());
    if (is_word(word, "am") || is_word(word, "pm")) return set(afternoon_, is_word(word, "pm"));
    if (is_word(word, "ad") || is_word(word, "bc")) return set(before_christ_, is_word(word, "bc"));
    if (is_weekday(word) || is_word(word, "at") || is_word(word, "on")) return true;
    if (type_ == TypeId::Time && is_word(word, "allballs")) return set(clock_, {});
    for (const std::string_view relative : {"now", "today", "tomorrow", "yesterday"}) {
      if (is_word(word, relative)) {
        return refuse(unsupported("the time value \"" + std::string(relative) + '"', "Use now() or now()::date."));
      }
    }
    scanner_ = start;
    return read_zone_name(word);
  }

  /// EST, Japan, America/Port-au-Prince or UTC+3, of which `word` is the first letters.
  bool read_zone_name(std::string_view word) {
    const std::string_view name = scanner_.take_while([](char c) {
      return is_letter(c) || is_digit(c) || std::string_view("/_+-:").find(c) != std::string_view::npos;
    });
    if (name == word && !find_zone_abbreviation(name) && !find_zone(name)) return false;
    if (name != word && !has_date() && type_ != TypeId::Time && !(month_ && day_)) return false;
    const Result<Zone> zone = zone_named(context_, name);
    refused_ = zone.failed();
    return !refused_ && set(zone_, zone.value);
  }

  /// In `8 January`, the number was first taken for the month.
  bool take_named_month(int month) {
    if (month_ && !named_month_ && !day_ && *month_ >= 1 && *month_ <= 31) std::swap(month_, day_);
    named_month_ = true;
    return set<int64_t>(month_, month);
  }

  /// A sign, then H, HHMM, H:M or H:M:S.
  bool read_zone_offset() {
    if (scanner_.peek() != '+' && scanner_.peek() != '-') return false;
    const int sign = scanner_.minus() ? -1 : 1;
    scanner_.take_while(is_space);
    const std::string_view digits = scanner_.digits();
    if (digits.empty()) return false;
    ClockTime offset{.hour = saturated_value(digits)};
    if (scanner_.accept(':')) {
      offset.minute = saturated_value(scanner_.digits());
      if (scanner_.accept(':')) offset.second = saturated_value(scanner_.digits());
    } else if (digits.size() > 2) {
      offset = {offset.hour / 100, offset.hour % 100};
    }
    if (offset.hour > kMaxZoneHours || offset.minute >= 60 || offset.second >= 60) {
      refused_ = true;
      fail_quoting(context_, sqlstate::kInvalidTimeZoneDisplacementValue, "time zone displacement out of range: {}",
                   text_);
      return false;
    }
    return set(zone_, Zone(sign * static_cast<int64_t>(offset.micros())));
  }

  Result<WrittenTime> finish() {
    const bool dateless = type_ == TypeId::Time && !year_ && !month_ && !day_;
    if ((!has_date() && !dateless) || (type_ == TypeId::Time && !clock_)) return invalid_input(context_, type_, text_);
    const std::optional<int64_t> day = dateless ? 0 : resolve_day();
    const std::optional<int64_t> time_of_day = resolve_clock();
    if (!day || !time_of_day) {
      return fail_quoting(context_, sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: {}", text_);
    }
    return WrittenTime{*day, *time_of_day, zone_};
  }

  std::optional<int64_t> resolve_day() const {
    int64_t year = year_.value_or(0);
    const bool before_christ = before_christ_.value_or(false);
    if (short_year_ && !before_christ) year += year < 70 ? 2000 : 1900;
    if (year == 0 || !fits<int32_t>(year)) return std::nullopt;
    if (before_christ) year = 1 - year;
    if (day_of_year_) return to_days({year, 1, 1}) + *day_of_year_ - 1;
    const int64_t month = month_.value_or(0);
    const int64_t day = day_.value_or(0);
    if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, static_cast<int>(month))) return std::nullopt;
    return to_days({year, static_cast<int>(month), static_cast<int>(day)});
  }

  std::optional<int64_t> resolve_clock() const {
    ClockTime clock = clock_.value_or(ClockTime());
    if (!clock.in_range() || clock.micros() > kMicrosPerDay || (afternoon_ && clock.hour > 12)) return std::nullopt;
    if (afternoon_) clock.hour = clock.hour % 12 + (*afternoon_ ? 12 : 0);
    return static_cast<int64_t>(clock.micros());
  }

  bool has_date() const { return year_ && (day_of_year_ || (month_ && day_)); }

  template <class T>
  static bool set(std::optional<T>& field, T value) {
    if (field) return false;
    field = value;
    return true;
  }

  bool refuse(Error error) {
    context_.fail(std::move(error));
    refused_ = true;
    return false;
  }

  CallContext& context_;
  std::string_view text_;
  TypeId type_;
  Scanner scanner_;

  std::optional<int64_t> year_, month_, day_, day_of_year_;
  std::optional<Zone> zone_;
  std::optional<ClockTime> clock_;
  std::optional<bool> afternoon_, before_christ_;
  bool named_month_ = false;
  bool short_year_ = false;
  bool refused_ = false;  ///< The context already holds the error.
};

}  // namespace

Result<WrittenTime> read_time(CallContext& context, std::string_view text, TypeId type) {
  return TimeReader(context, text, type).read();
}

}  // namespace freshet::functions
