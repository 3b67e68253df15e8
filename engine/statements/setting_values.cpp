// Reading and checking the values of run-time parameters.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/ascii.h"
#include "common/error.h"
#include "engine/statements/setting_definitions.h"
#include "functions/time/zone.h"

namespace freshet {
namespace {

using Kind = SettingDefinition::Kind;

constexpr size_t kMaxLabelBytes = 63;
constexpr std::string_view kSpaces = " \t\n\r\f";

struct Unit {
  std::string_view name;
  double factor;  ///< To the base unit, in which a bare number counts.
};

constexpr Unit kTimeUnits[] = {{"d", 86'400'000}, {"h", 3'600'000}, {"min", 60'000},
                               {"s", 1000},       {"ms", 1},        {"us", 0.001}};
constexpr Unit kSizeUnits[] = {{"TB", 1 << 30}, {"GB", 1 << 20}, {"MB", 1 << 10}, {"kB", 1}, {"B", 1.0 / 1024}};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string simplified(std::string_view text) {
  std::string simple = lower_case(text);
  std::erase_if(simple, [](char c) { return c == ' ' || c == '"' || c == '\''; });
  return simple;
}

/// In the base unit, of which there may be up to 2^31 - 1.
std::optional<int64_t> read_quantity(std::string_view text, std::span<const Unit> units) {
  text = trimmed(text);
  double amount = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (failure != std::errc()) return std::nullopt;
  if (const std::string_view name = trimmed(text.substr(end - text.data())); !name.empty()) {
    const auto unit = std::ranges::find(units, name, &Unit::name);
    if (unit == units.end()) return std::nullopt;
    amount *= unit->factor;
  }
  amount = std::rint(amount);
  return amount >= 0 && amount <= INT32_MAX ? std::optional(static_cast<int64_t>(amount)) : std::nullopt;
}

/// In the largest unit that divides it.
std::string quantity_text(int64_t quantity, std::span<const Unit> units) {
  if (quantity == 0) return "0";
  const auto amount = static_cast<double>(quantity);
  const Unit& unit = *std::ranges::find_if(units, [&](const Unit& u) { return std::fmod(amount, u.factor) == 0; });
  return fmt::format("{}{}", static_cast<int64_t>(amount / unit.factor), unit.name);
}

std::string label(std::string_view text) {
  std::string shown(text.substr(0, kMaxLabelBytes));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

Error invalid_value(const SettingDefinition& definition, std::string_view value, std::string hint) {
  return Error(sqlstate::kInvalidParameterValue,
               fmt::format(R"(invalid value for parameter "{}": "{}")", definition.name, value))
      .with_hint(std::move(hint));
}

std::string chosen(const SettingDefinition& definition, std::string_view value) {
  const std::string wanted = simplified(value);
  std::string available;
  for (const SettingDefinition::Choice& choice : definition.choices) {
    if (simplified(choice.value) == wanted || std::ranges::count(choice.spellings, wanted) > 0) {
      return std::string(choice.value);
    }
    available += fmt::format("{} '{}'", available.empty() ? "Available values:" : ",", choice.value);
  }
  if (definition.kind == Kind::OneOf) throw invalid_value(definition, value, available + ".");
  throw unsupported(fmt::format("{} = '{}'", definition.name, value), available + ".");
}

/// Takes a name off the front of `text`. In quotes, two quotes stand for one.
std::optional<std::string> take_identifier(std::string_view& text) {
  if (!text.starts_with('"')) {
    const std::string_view word = text.substr(0, std::min(text.find(','), text.find_first_of(kSpaces)));
    text.remove_prefix(word.size());
    return word.empty() ? std::nullopt : std::optional(lower_case(word));
  }
  std::string name;
  while (true) {
    const size_t close = text.find('"', 1);
    if (close == std::string_view::npos) return std::nullopt;
    name += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (!text.starts_with('"')) return name;
    name += '"';
  }
}

}  // namespace

std::string checked_value(const SettingDefinition& definition, std::string_view value) {
  switch (definition.kind) {
    case Kind::Label:
      return label(value);
    case Kind::Zone:
      return functions::time_zone_setting(value);
    case Kind::Duration:
      if (const auto time = read_quantity(value, kTimeUnits)) return quantity_text(*time, kTimeUnits);
      throw invalid_value(definition, value, "Give 0 to 2147483647 ms, or use the units us, s, min, h and d.");
    case Kind::Size:
      if (const auto size = read_quantity(value, kSizeUnits)) return quantity_text(*size, kSizeUnits);
      throw invalid_value(definition, value, "Give 0 to 2147483647 kB, or use the units B, MB, GB and TB.");
    case Kind::Identifiers:
      if (!split_identifiers(value)) throw invalid_value(definition, value, "Give names, parted by commas.");
      break;
    case Kind::OneOf:
    case Kind::Supported:
      return chosen(definition, value);
    case Kind::Fixed:
    case Kind::Text:
      break;
  }
  return std::string(value);
}

std::chrono::milliseconds duration_of(std::string_view checked) {
  return std::chrono::milliseconds(read_quantity(checked, kTimeUnits).value());
}

size_t bytes_of(std::string_view checked) {
  return static_cast<size_t>(read_quantity(checked, kSizeUnits).value()) * 1024;
}

std::optional<std::vector<std::string>> split_identifiers(std::string_view text) {
  std::vector<std::string> names;
  if (trimmed(text).empty()) return names;
  for (;; text.remove_prefix(1)) {
    text = trimmed(text);
    std::optional<std::string> name = take_identifier(text);
    if (!name) return std::nullopt;
    names.push_back(std::move(*name));
    text = trimmed(text);
    if (text.empty()) return names;
    if (!text.starts_with(',')) return std::nullopt;
  }
}

}  // namespace freshet
