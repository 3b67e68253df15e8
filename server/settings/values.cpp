#include "server/settings/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "common/ascii.h"

namespace freshet::settings {
namespace {

constexpr std::string_view kUnitLetters = "KMGTPE";

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

/// As a power of two.
std::optional<size_t> unit_in(std::string_view text) {
  const std::string unit = lower_case(text.substr(std::min(text.find_first_not_of(' '), text.size())));
  if (unit.empty() || unit == "b") return 0;
  const size_t letter = lower_case(kUnitLetters).find(unit.front());
  const std::string rest = unit.substr(1);
  if (letter == std::string::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib")) return std::nullopt;
  return 10 * (letter + 1);
}

}  // namespace

Error bad_value(std::string advice) { return {sqlstate::kConfigFileError, std::move(advice)}; }

int64_t parse_integer(std::string_view text, int64_t least, int64_t most) {
  const auto number = number_in<int64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw bad_value(fmt::format("give a whole number from {} to {}", least, most));
}

int64_t parse_seconds(std::string_view text) {
  const auto seconds = number_in<double>(text);
  if (seconds && *seconds >= 0.001 && *seconds <= 86'400) return static_cast<int64_t>(*seconds * 1e6);
  throw bad_value("give from 0.001 to 86400 seconds");
}

uint64_t parse_size(std::string_view text, uint64_t least) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = number_in<uint64_t>(text.substr(0, digits));
  const auto shift = unit_in(text.substr(digits));
  if (!count || !shift || *count > uint64_t{INT64_MAX} >> *shift) {
    throw bad_value("give a whole number and a unit, such as 512MB or 4GB");
  }
  if (*count << *shift < least) throw bad_value("give at least " + format_size(least));
  return *count << *shift;
}

std::string format_size(uint64_t bytes) {
  size_t steps = 0;
  for (; bytes > 0 && bytes % 1024 == 0; bytes /= 1024) ++steps;
  return fmt::format("{}{}B", bytes, steps > 0 ? kUnitLetters.substr(steps - 1, 1) : "");
}

bool parse_switch(std::string_view text) {
  return parse_choice(text, {"on", "off", "true", "false", "yes", "no", "1", "0"}) % 2 == 0;
}

size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, lower_case(text));
  if (found == words.end()) throw bad_value(fmt::format("give one of {}", fmt::join(words, ", ")));
  return static_cast<size_t>(found - words.begin());
}

}  // namespace freshet::settings
