// to_char of numbers.

#include <fmt/core.h>

#include <cmath>

#include "functions/builtins.h"
#include "functions/formatting/number_pattern.h"
#include "functions/formatting/time_pattern.h"
#include "functions/number_text.h"
#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;
using enum NumberPattern::Kind;
using enum NumberPattern::SignStyle;

/// A value that is rounded for its pattern. A float may have fewer decimals than the pattern.
struct Digits {
  bool negative = false;
  std::string whole;
  std::string decimals;
};

/// Keeps `count` of the digits, which start with a spare zero, rounding half up or adding zeros.
void round_digits(std::string& digits, size_t count) {
  bool carry = count < digits.size() && digits[count] >= '5';
  digits.resize(count, '0');
  while (carry) {
    carry = digits[--count] == '9';
    digits[count] = carry ? '0' : static_cast<char>(digits[count] + 1);
  }
}

/// The digits of a value with a zero before them, and how many of those stand before the point.
std::pair<std::string, size_t> spell(const Decimal& value) {
  char room[kMaxPrintedSize];
  std::string digits = '0' + std::string(room, print(room, value));
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return {digits, digits.size() - value.scale()};
}

Digits digits_of(const Decimal& value, const NumberPattern& pattern) {
  auto [digits, point] = spell(value);
  point += pattern.shift;
  round_digits(digits, point + pattern.decimals);
  const size_t significant = digits.find_first_not_of('0');
  const size_t first = std::min(significant, point - 1);
  return {value.digits() < 0 && significant != Text::npos, digits.substr(first, point - first), digits.substr(point)};
}

template <std::floating_point T>
Digits digits_of(T value, const NumberPattern& pattern) {
  value *= static_cast<T>(std::pow(10.0, pattern.shift));
  if (!std::isfinite(value)) return {value < 0, std::isnan(value) ? "NaN" : "Infinity"};
  const auto whole_digits = static_cast<int>(fmt::format("{:.0f}", std::abs(value)).size());
  const int decimals = std::clamp(std::numeric_limits<T>::digits10 - whole_digits, 0, pattern.decimals);
  const std::string text = fmt::format("{:.{}f}", std::abs(value), decimals);
  return {std::signbit(value), text.substr(0, text.find('.')), text.substr(text.size() - decimals)};
}

std::string scientific(const Decimal& value, const NumberPattern& pattern) {
  auto [digits, point] = spell(value);
  const size_t first = value.digits() == 0 ? point - 1 : digits.find_first_not_of('0');
  round_digits(digits, first + 1 + pattern.decimals);
  const size_t start = first - (digits[first - 1] == '0' ? 0 : 1);  // PostgreSQL lets 9.99 round to 10.0.
  return fmt::format("{}{}{}{}e{:+03}", value.digits() < 0 ? '-' : ' ', digits.substr(start, first + 1 - start),
                     pattern.decimals > 0 ? "." : "", digits.substr(first + 1), static_cast<int>(point - first) - 1);
}

std::string scientific(double value, const NumberPattern& pattern) {
  if (std::isfinite(value)) return fmt::format("{: .{}e}", value, pattern.decimals);
  return ' ' + std::string(pattern.whole_digits, '#') + '.' + std::string(pattern.decimals + 4, '#');
}

std::string roman(const Digits& number, const NumberPattern& pattern, bool upper_case) {
  constexpr size_t kWidth = 15;
  const int64_t value = number.negative || !is_digit(number.whole[0]) ? 0 : saturated_value(number.whole);
  std::string text = value >= 1 && value <= 3999 ? roman_numeral(value) : std::string(kWidth, '#');
  if (!upper_case) std::ranges::transform(text, text.begin(), to_lower);
  return pattern.compact ? text : fmt::format("{:>{}}", text, kWidth);
}

/// A character for each digit and point of the pattern, with spaces for leading zeros. It lacks the decimals that are
/// not shown.
std::string fill_places(Digits number, const NumberPattern& pattern) {
  const bool overflows = std::ssize(number.whole) > pattern.whole_digits;
  if (overflows) {
    number.whole.assign(pattern.whole_digits, '#');
    number.decimals.assign(number.decimals.size(), '#');
  }
  const bool has_point = pattern.has_point && (overflows || !number.decimals.empty());
  while (pattern.compact && std::ssize(number.decimals) > pattern.kept_decimals && number.decimals.back() == '0') {
    number.decimals.pop_back();
  }
  if (number.whole == "0" && !number.decimals.empty()) number.whole.clear();
  std::string places =
      fmt::format("{:>{}}", number.whole, std::max(pattern.whole_digits, 1)).substr(pattern.whole_digits == 0 ? 1 : 0);
  std::replace(places.begin() + pattern.first_zero.value_or(pattern.whole_digits), places.end(), ' ', '0');
  return has_point ? places + '.' + number.decimals : places;
}

/// What stands right before the first digit, and right after the last.
std::pair<Text, Text> clinging_signs(bool negative, const NumberPattern& pattern) {
  const Text blank = pattern.compact ? "" : " ";
  switch (pattern.sign) {
    case Plain:
      return {negative ? "-" : blank, ""};
    case Before:
      return {negative ? "-" : "+", ""};
    case After:
      return {"", negative ? "-" : "+"};
    case Brackets:
      return {negative ? "<" : blank, negative ? ">" : blank};
    case Apart:
      break;
  }
  return {};
}

std::string write(const Digits& number, const NumberPattern& pattern) {
  const std::string places = pattern.roman ? "" : fill_places(number, pattern);
  const auto [before, after] = clinging_signs(number.negative, pattern);
  const size_t first = places.find_first_not_of(' ');
  const Text blank = pattern.compact ? "" : " ";
  std::string out;
  size_t place = 0;
  for (const auto& [kind, text] : pattern.items) {
    switch (kind) {
      case Literal:
        out += text;
        break;
      case Digit:
      case Point:
        if (place == places.size()) break;
        if (place == first) out += before;
        out += place < first ? blank : Text(&places[place], 1);
        if (++place == places.size()) out += after;
        break;
      case Comma:
        out += place > first && places[place - 1] != '.' ? "," : blank;
        break;
      case Minus:
        out += number.negative ? "-" : blank;
        break;
      case Plus:
        out += number.negative ? blank : "+";
        break;
      case Sign:
        out += number.negative ? '-' : '+';
        break;
      case Roman:
        out += roman(number, pattern, text == "RN");
        break;
      case Ordinal:
        if (number.negative || pattern.has_point || places.empty() || !is_digit(places.back())) break;
        out += ordinal_suffix(places, text == "TH");
        break;
    }
  }
  return out;
}

template <class T>
Result<Text> to_char(CallContext& context, T value, Text text) {
  const auto [pattern, outcome] = parse_number_pattern(context, text);
  if (outcome == Outcome::Failed) return outcome;
  return copy_text(context,
                   pattern.scientific ? scientific(value, pattern) : write(digits_of(value, pattern), pattern));
}

template <class T>
Result<Text> integer_to_char(CallContext& context, T value, Text text) {
  return to_char(context, Decimal(value, 0), text);
}

}  // namespace

void register_number_writer(Registry& registry) {
  registry.add<integer_to_char<int32_t>>("to_char");
  registry.add<integer_to_char<int64_t>>("to_char");
  registry.add<to_char<Decimal>>("to_char");
  registry.add<to_char<float>>("to_char");
  registry.add<to_char<double>>("to_char");
}

}  // namespace freshet::functions
