// Reads intervals in three forms:
//   PostgreSQL  @ 1 year 2.5 mons -3 days 04:05:06 ago
//   SQL         1-2 3 4:05:06
//   ISO 8601    P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506

#include <bitset>
#include <utility>

#include "functions/failures.h"
#include "functions/time/clock_text.h"
#include "functions/time/unit.h"
#include "functions/time_text.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

using enum TimeUnit;

constexpr size_t kMaxIntervalText = 256;

/// A number whose whole part is exact. Both parts carry the sign.
struct Amount {
  Int128 whole = 0;
  double fraction = 0;
};

class IntervalReader {
 public:
  explicit IntervalReader(std::string_view text) : scanner_(text) {}

  bool read() { return scanner_.accept('P') ? read_iso() : read_fields(); }

  Result<Interval> finish(CallContext& context, std::string_view text) const {
    const int sign = ago_ ? -1 : 1;
    if (overflow_ || !fits<int32_t>(sign * years_) || !fits<int32_t>(sign * months_) || !fits<int32_t>(sign * days_) ||
        !fits<int64_t>(sign * micros_)) {
      return fail_quoting(context, sqlstate::kIntervalFieldOverflow, "interval field value out of range: {}", text);
    }
    return make_interval(context, sign * (years_ * 12 + months_), sign * days_, sign * micros_);
  }

 private:
  bool read_fields() {
    while (skip_filler(), !scanner_.done()) {
      if (is_letter(scanner_.peek())) {
        if (bare_ || !is_word(scanner_.letters(), "ago")) return false;
        ago_ = true;
      } else if (!read_field()) {
        return false;
      }
    }
    return (!bare_ || take(*bare_, Second)) && seen_.any();
  }

  bool read_field() {
    const int sign = scanner_.minus() ? -1 : 1;
    scanner_.take_while(is_space);
    const std::optional<Amount> amount = read_amount(sign);
    if (!amount) return false;
    if (scanner_.peek() == ':') return amount->fraction == 0 && take_bare_days() && read_time(sign, *amount);
    if (scanner_.peek() == '-' && is_digit(scanner_.peek(1))) {
      scanner_.accept('-');
      const int64_t months = saturated_value(scanner_.digits());
      overflow_ |= months >= 12;
      return amount->fraction == 0 && !bare_ && take({amount->whole * 12 + sign * months}, Month);
    }
    skip_filler();
    Scanner ahead = scanner_;
    const std::optional<TimeUnit> unit = find_time_unit(ahead.letters());
    if (!unit) return !std::exchange(bare_, amount);
    scanner_ = ahead;
    if (*unit > Millennium || unit == Quarter) return false;
    return (unit == Hour ? take_bare_days() : !bare_) && take(*amount, *unit);
  }

  bool read_time(int sign, Amount first) {
    const ClockTime clock = read_clock(scanner_, static_cast<int64_t>(std::min<Int128>(sign * first.whole, INT64_MAX)));
    overflow_ |= !clock.in_range();
    micros_ += sign * clock.micros();
    return mark(Microsecond) && mark(Millisecond) && mark(Second) && mark(Minute) && mark(Hour);
  }

  /// A number with no unit counts days if hours follow it, and seconds if it comes last.
  bool take_bare_days() {
    const std::optional<Amount> days = std::exchange(bare_, std::nullopt);
    return !days || take(*days, Day);
  }

  bool take(Amount amount, TimeUnit unit) {
    add(amount, unit);
    return mark(unit) && (unit != Second || amount.fraction == 0 || (mark(Millisecond) && mark(Microsecond)));
  }

  /// No unit may come twice.
  bool mark(TimeUnit unit) {
    const auto index = static_cast<size_t>(unit);
    return !seen_[index] && seen_.set(index).any();
  }

  void skip_filler() {
    scanner_.take_while([](char c) { return is_space(c) || c == '@' || c == ','; });
  }

  bool read_iso() {
    if (scanner_.done() || !read_iso_part("YMWD", {Year, Month, Week, Day}, '-', 8)) return false;
    return (!scanner_.accept('T') || read_iso_part("HMS", {Hour, Minute, Second}, ':', 6)) && scanner_.done();
  }

  /// The date or the time: numbers with `letters` after them, numbers joined by `separator`, or one run of digits.
  bool read_iso_part(std::string_view letters, std::initializer_list<TimeUnit> units, char separator, size_t run_size) {
    const TimeUnit positions[] = {std::data(units)[0], std::data(units)[1], *std::rbegin(units)};
    for (bool first = true; !scanner_.done() && scanner_.peek() != 'T'; first = false) {
      const int sign = scanner_.accept('-') ? -1 : 1;
      const size_t digit_count = Scanner(scanner_).digits().size();
      std::optional<Amount> amount = read_amount(sign);
      if (!amount) return false;
      if (const size_t index = letters.find(scanner_.peek()); index != std::string_view::npos) {
        scanner_.take(1);
        add(*amount, std::data(units)[index]);
        continue;
      }
      if (!first) return false;
      if (digit_count == run_size && scanner_.peek() != separator) {
        add({amount->whole / 10'000}, positions[0]);
        add({amount->whole / 100 % 100}, positions[1]);
        add({amount->whole % 100, amount->fraction}, positions[2]);
        return true;
      }
      add(*amount, positions[0]);
      for (size_t i = 1; i < std::size(positions) && scanner_.accept(separator); ++i) {
        amount = read_amount(scanner_.accept('-') ? -1 : 1);
        if (!amount) return false;
        add(*amount, positions[i]);
      }
      return true;
    }
    return true;
  }

  std::optional<Amount> read_amount(int sign) {
    if (!is_digit(scanner_.peek(scanner_.peek() == '.' ? 1 : 0))) return std::nullopt;
    const std::string_view digits = scanner_.digits();
    uint64_t whole = 0;
    overflow_ |= std::from_chars(digits.begin(), digits.end(), whole).ec == std::errc::result_out_of_range;
    return Amount{sign * Int128{whole}, sign * read_fraction(scanner_)};
  }

  /// A fraction spills into smaller fields, but that of a year stops at months.
  void add(Amount amount, TimeUnit unit) {
    if (unit >= Year) {
      const auto years = months_in(unit) / 12;
      years_ += amount.whole * years;
      months_ += std::llrint(amount.fraction * years * 12);
    } else if (unit >= Week) {
      (unit == Week ? days_ : months_) += amount.whole * (unit == Week ? 7 : 1);
      const double days = amount.fraction * (unit == Week ? 7 : 30);
      add({static_cast<int64_t>(days), days - std::trunc(days)}, Day);
    } else {
      (unit == Day ? days_ : micros_) += amount.whole * (unit == Day ? 1 : micros_in(unit));
      const double micros = amount.fraction * static_cast<double>(micros_in(unit));
      const double rest = micros - std::trunc(micros);
      micros_ += static_cast<int64_t>(micros) + (rest > 0.5 ? 1 : rest < -0.5 ? -1 : 0);
    }
  }

  Scanner scanner_;
  Int128 years_ = 0, months_ = 0, days_ = 0, micros_ = 0;
  std::bitset<static_cast<size_t>(Millennium) + 1> seen_;
  std::optional<Amount> bare_;  ///< A number whose unit depends on what follows.
  bool ago_ = false;
  bool overflow_ = false;
};

}  // namespace

Result<Interval> parse_interval(CallContext& context, std::string_view text) {
  const std::string_view trimmed = trim_spaces(text);
  IntervalReader reader(trimmed);
  if (trimmed.size() > kMaxIntervalText || !reader.read()) return invalid_input(context, TypeId::Interval, text);
  return reader.finish(context, text);
}

}  // namespace freshet::functions
