#include "functions/formatting/time_pattern.h"

#include "functions/failures.h"
#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using enum TimeField;

struct Keyword {
  std::string_view name;
  TimeField field;
  int width = 0;
};

// A name comes before its prefixes.
// clang-format off
constexpr Keyword kKeywords[] = {
    {"A.D.", Era}, {"B.C.", Era}, {"AD", Era}, {"BC", Era},
    {"A.M.", Meridiem}, {"P.M.", Meridiem}, {"AM", Meridiem}, {"PM", Meridiem},
    {"CC", Century, 2}, {"DAY", DayName, 9}, {"DY", DayName, 3},
    {"DDD", DayOfYear, 3}, {"DD", DayOfMonth, 2}, {"D", DayOfWeek, 1}, {"FX", Exact},
    {"FF1", Fraction, 1}, {"FF2", Fraction, 2}, {"FF3", Fraction, 3}, {"FF4", Fraction, 4}, {"FF5", Fraction, 5},
    {"FF6", Fraction, 6}, {"MS", Fraction, 3}, {"US", Fraction, 6},
    {"HH24", Hour24, 2}, {"HH12", Hour12, 2}, {"HH", Hour12, 2}, {"MI", Minute, 2},
    {"IDDD", IsoDayOfYear, 3}, {"ID", IsoDayOfWeek, 1}, {"IW", IsoWeek, 2},
    {"IYYY", IsoYear, 4}, {"IYY", IsoYear, 3}, {"IY", IsoYear, 2}, {"I", IsoYear, 1},
    {"J", Julian, 1}, {"MM", Month, 2}, {"MONTH", MonthName, 9}, {"MON", MonthName, 3}, {"RM", RomanMonth, 4},
    {"Q", Quarter, 1}, {"SSSSS", SecondOfDay, 5}, {"SSSS", SecondOfDay, 4}, {"SS", Second, 2},
    {"OF", ZoneOffset, 2}, {"TZH", ZoneHour, 2}, {"TZM", ZoneMinute, 2}, {"TZ", ZoneName},
    {"WW", WeekOfYear, 2}, {"W", WeekOfMonth, 1},
    {"Y,YYY", YearWithComma, 5}, {"YYYY", Year, 4}, {"YYY", Year, 3}, {"YY", Year, 2}, {"Y", Year, 1}};
// clang-format on

/// Takes `name` if it comes next in upper case or in lower case, or else capitalised if that is allowed.
std::string_view take_word(Scanner& scanner, std::string_view name, bool may_be_capitalised = false) {
  const std::string_view next = scanner.rest().substr(0, name.size());
  const size_t kept = may_be_capitalised && next.starts_with(name[0]) ? 1 : 0;
  const bool found = next == name || std::ranges::equal(next.substr(kept), name.substr(kept), {}, {}, to_lower);
  return scanner.take(found ? name.size() : 0);
}

TimePatternItem take_literal(Scanner& scanner, bool quoted) {
  if (scanner.peek() == '\\' && (quoted ? scanner.peek(1) != '\0' : scanner.peek(1) == '"')) scanner.take(1);
  return {.text = scanner.take(first_character(scanner.rest()).size()), .quoted = quoted};
}

std::vector<TimePatternItem> parse(std::string_view pattern) {
  std::vector<TimePatternItem> items;
  for (Scanner scanner(pattern); !scanner.done();) {
    const bool compact = !take_word(scanner, "FM").empty();
    const bool translated = !compact && !take_word(scanner, "TM").empty();  // Into English, without padding.
    TimePatternItem item;
    for (const auto& [name, field, width] : kKeywords) {
      const bool is_name = field == MonthName || field == DayName;
      const std::string_view text = take_word(scanner, name, is_name);
      if (text.empty()) continue;
      item = {.field = field, .text = text, .width = width, .compact = compact || (translated && is_name)};
      break;
    }
    if (item.field != Literal) {
      item.ordinal = take_word(scanner, "TH");
      items.push_back(item);
    } else if (scanner.accept('"')) {
      while (!scanner.done() && !scanner.accept('"')) items.push_back(take_literal(scanner, true));
    } else if (!scanner.done()) {
      items.push_back(take_literal(scanner, false));
    }
  }
  return items;
}

}  // namespace

Result<const std::vector<TimePatternItem>*> parse_time_pattern(CallContext& context, std::string_view pattern) {
  if (pattern.size() > kMaxPatternSize) return pattern_too_long(context);
  // A call goes through the rows of a batch with one pattern, and a query seldom has many.
  struct Parsed {
    std::string pattern;
    std::vector<TimePatternItem> items;
  };
  thread_local Parsed recent[8];
  thread_local size_t next = 0;
  Parsed* found = std::ranges::find(recent, pattern, &Parsed::pattern);
  if (found == std::end(recent)) {
    found = &recent[next++ % std::size(recent)];
    found->pattern = pattern;
    found->items = parse(found->pattern);
  }
  return &found->items;
}

Outcome pattern_too_long(CallContext& context) {
  return fail(context, sqlstate::kProgramLimitExceeded,
              "format pattern is longer than " + std::to_string(kMaxPatternSize) + " bytes");
}

std::string_view ordinal_suffix(std::string_view digits, bool upper_case) {
  const bool teen = digits.size() > 1 && digits[digits.size() - 2] == '1';
  const size_t index = teen || digits.back() < '1' || digits.back() > '3' ? 0 : digits.back() - '0';
  return std::string_view(upper_case ? "THSTNDRD" : "thstndrd").substr(2 * index, 2);
}

std::string roman_numeral(int64_t number) {
  static constexpr std::pair<int, std::string_view> kNumerals[] = {
      {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
      {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
  std::string text;
  for (const auto& [value, letters] : kNumerals) {
    for (; number >= value; number -= value) text += letters;
  }
  return text;
}

}  // namespace freshet::functions
