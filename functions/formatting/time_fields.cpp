#include "functions/formatting/time_fields.h"

#include <fmt/core.h>

#include <span>

#include "functions/calendar.h"
#include "functions/failures.h"
#include "functions/scanner.h"
#include "functions/text.h"
#include "functions/time/words.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;
using Item = TimePatternItem;
using enum TimeField;

bool is_separator(char c) { return c >= ' ' && c < 0x7f && !is_letter(c) && !is_digit(c); }

/// The year nearest to 2020 that ends in these digits.
int64_t complete_year(int64_t year) {
  return year + (year < 70 ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : year < 1000 ? 1000 : 0);
}

bool is_gregorian(TimeField field) {
  return field == MonthName || field == RomanMonth || (field >= Year && field <= DayOfWeek && field != Quarter);
}

class FieldReader {
 public:
  FieldReader(CallContext& context, Text text) : context_(context), scanner_(text) {}

  Result<TimeFields> read(std::span<const Item> items) {
    for (size_t i = 0; i < items.size() && !scanner_.done(); ++i) {
      const Item& item = items[i];
      exact_ = exact_ || item.field == Exact;
      if (!exact_ && (item.field != Literal || i == 0)) spare_ += std::ssize(scanner_.take_while(is_space));
      if (item.field == Literal) {
        skip_literal(item);
        continue;
      }
      const Item* next = i + 1 < items.size() ? &items[i + 1] : nullptr;
      fixed_width_ = !item.compact && item.ordinal.empty() && next != nullptr &&
                     (next->is_number() || (next->field == Literal && is_digit(next->text[0])));
      if (!read_field(item)) return Outcome::Failed;
      if (!item.ordinal.empty()) take_characters(2);
      if (!exact_) spare_ = std::ssize(scanner_.take_while(is_space));
    }
    return fields_;
  }

 private:
  // Each `read_` and `set` says whether the text is still valid.

  void take_characters(size_t count) { scanner_.take(first_characters(scanner_.rest(), count).size()); }

  /// A separator stands for at most one separator of any kind. Another literal stands for any character.
  void skip_literal(const Item& item) {
    after_minus_ = scanner_.peek() == '-';
    if (exact_) return take_characters(1);
    if (!item.quoted && (is_separator(item.text[0]) || is_space(item.text[0]))) {
      return is_separator(scanner_.peek()) || is_space(scanner_.peek()) ? take_characters(1) : void(--spare_);
    }
    spare_ > 0 ? void(--spare_) : take_characters(1);
  }

  bool read_field(const Item& item) {
    gregorian_ = gregorian_ || is_gregorian(item.field);
    fields_.iso = fields_.iso || item.field >= IsoYear;
    if (gregorian_ && fields_.iso) {
      return refuse(Error(sqlstate::kInvalidDatetimeFormat, "invalid combination of date conventions")
                        .with_hint("A pattern has either Gregorian fields or ISO week fields."));
    }
    const bool dotted = item.text.ends_with('.');
    fields_.twelve_hours = fields_.twelve_hours || item.field == Meridiem || item.field == Hour12;
    switch (item.field) {
      case Exact:
        return true;
      case Meridiem:
        return read_word(item, Meridiem, 0, 1,
                         [&](int pm) { return dotted ? (pm ? "p.m." : "a.m.") : (pm ? "pm" : "am"); });
      case Era:
        return read_word(item, Era, 0, 1, [&](int bc) { return dotted ? (bc ? "b.c." : "a.d.") : (bc ? "bc" : "ad"); });
      case MonthName:
        return read_word(item, Month, 1, 12, [&](int month) { return kMonthNames[month - 1].substr(0, item.width); });
      case DayName:
        return read_word(item, DayOfWeek, 1, 7,
                         [&](int day) { return kDayNames[(day + 5) % 7].substr(0, item.width); });
      case RomanMonth:
        return read_word(item, Month, 1, 12, roman_numeral);
      case ZoneName:
      case ZoneOffset:
        return refuse(unsupported(fmt::format("reading the field \"{}\"", item.text), "Use TZH and TZM."));
      case ZoneHour:
        // A separator in the pattern may have taken the sign.
        fields_.zone_sign = scanner_.peek() != '+' && (scanner_.accept('-') || (after_minus_ && spare_ > 0)) ? -1 : 1;
        return read_number(item);
      case YearWithComma: {
        const int64_t thousands = saturated_value(scanner_.digits().substr(0, 9));
        if (!scanner_.accept(',') || !is_digit(scanner_.peek()))
          return invalid_value(item, "It needs a comma between digits.");
        return set(
            item, Year,
            thousands * 1000 + saturated_value(scanner_.take(Scanner(scanner_.rest().substr(0, 3)).digits().size())));
      }
      default:
        return read_number(item);
    }
  }

  /// Takes the longest of the words that `name` gives for the numbers from `first` to `last`.
  bool read_word(const Item& item, TimeField field, int first, int last, auto name) {
    size_t longest = 0;
    int found = 0;
    for (int value = first; value <= last; ++value) {
      const std::string word(name(value));
      if (word.size() <= longest || !equal_ignoring_case(scanner_.rest().substr(0, word.size()), word)) continue;
      longest = word.size();
      found = value;
    }
    if (longest == 0) return invalid_value(item, "It is none of the words that this field allows.");
    scanner_.take(longest);
    return set(item, field, found);
  }

  bool read_number(const Item& item) {
    const size_t spaces = scanner_.take_while(is_space).size();
    Scanner number(fixed_width_ ? scanner_.rest().substr(0, item.width) : scanner_.rest());
    const size_t room = number.rest().size();
    const int sign = number.minus() ? -1 : 1;
    const Text digits = number.digits();
    const size_t used = room - number.rest().size();
    if (digits.empty()) return invalid_value(item, "It must be an integer.");
    if (fixed_width_ && used < static_cast<size_t>(item.width)) {
      return invalid_value(item,
                           fmt::format("The field takes {} characters, unless it has the prefix FM.", item.width));
    }
    scanner_.take(used);
    const int64_t value = sign * saturated_value(digits);
    if (!fits<int32_t>(value)) {
      return refuse({sqlstate::kDatetimeFieldOverflow,
                     fmt::format("value for \"{}\" in source string is out of range", item.text)});
    }
    return set_number(item, value, spaces + used);
  }

  bool set_number(const Item& item, int64_t value, size_t length) {
    switch (item.field) {
      case Hour12:
        return set(item, Hour24, value);
      case Fraction: {
        const int places = to_lower(item.text[0]) == 'm' ? 3 : 6;
        if (to_lower(item.text[0]) == 'f') fields_.precision = item.width;
        fields_[Fraction] =
            fields_[Fraction].value_or(0) +
            value * static_cast<int64_t>(power_of_ten(6 - static_cast<int>(std::min<size_t>(length, places))));
        return true;
      }
      case Year:
      case IsoYear:
        fields_.short_year = item.width <= 2;
        return set(item, Year, item.width < 4 && length < 4 ? complete_year(value) : value);
      case IsoWeek:
        return set(item, WeekOfYear, value);
      case IsoDayOfYear:
        return set(item, DayOfYear, value);
      case IsoDayOfWeek:
        return set(item, DayOfWeek, value >= 7 ? 1 : value + 1);
      case Quarter:
        return true;
      default:
        return set(item, item.field, value);
    }
  }

  bool set(const Item& item, TimeField field, int64_t value) {
    if (fields_[field].value_or(0) != 0 && fields_[field] != value) {
      return refuse({sqlstate::kInvalidDatetimeFormat,
                     fmt::format("conflicting values for \"{}\" field in formatting string", item.text)});
    }
    fields_[field] = value;
    return true;
  }

  bool invalid_value(const Item& item, std::string detail) {
    const Text shown = first_characters(scanner_.rest(), std::max(item.width, 2));
    return refuse(
        Error(sqlstate::kInvalidDatetimeFormat, fmt::format(R"(invalid value "{}" for "{}")", shown, item.text))
            .with_detail(std::move(detail)));
  }

  bool refuse(Error error) {
    context_.fail(std::move(error));
    return false;
  }

  CallContext& context_;
  Scanner scanner_;
  TimeFields fields_;
  int64_t spare_ = 0;  ///< The characters skipped since the last field, less those that the pattern has there.
  bool exact_ = false;
  bool fixed_width_ = false;  ///< Digits follow the current field at once.
  bool after_minus_ = false;
  bool gregorian_ = false;
};

}  // namespace

Result<TimeFields> read_time_fields(CallContext& context, Text text, Text pattern) {
  const auto [items, outcome] = parse_time_pattern(context, pattern);
  return outcome == Outcome::Failed ? outcome : FieldReader(context, text).read(*items);
}

}  // namespace freshet::functions
