#include "formats/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/ascii.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

Value parse_option(const std::string& name, const std::string& text, TypeId type, std::string_view wanted) {
  try {
    return parse_value(type, text);
  } catch (const Error&) {
    throw bad_option(name, fmt::format("must be {}, not \"{}\"", wanted, text));
  }
}

}  // namespace

ConnectorOptions::ConnectorOptions(std::span<const Option> options) {
  for (const Option& option : options) {
    if (!options_.emplace(option.name, option.value).second) throw bad_option(option.name, "is given more than once");
  }
}

std::optional<std::string> ConnectorOptions::take(const std::string& name) {
  auto entry = options_.extract(name);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

std::optional<int64_t> ConnectorOptions::take_integer(const std::string& name, int64_t least, int64_t greatest) {
  const std::optional<std::string> text = take(name);
  return text ? std::optional(integer_option(name, *text, least, greatest)) : std::nullopt;
}

std::optional<bool> ConnectorOptions::take_boolean(const std::string& name) {
  const std::optional<std::string> text = take(name);
  return text ? std::optional(parse_option(name, *text, TypeId::Bool, "true or false").as<bool>()) : std::nullopt;
}

std::string ConnectorOptions::require(const std::string& name) {
  std::optional<std::string> text = take(name);
  if (!text || text->empty()) throw bad_option(name, text ? "is empty" : "is missing");
  return std::move(*text);
}

std::optional<std::string> ConnectorOptions::take_choice(const std::string& name,
                                                         std::initializer_list<std::string_view> words) {
  std::optional<std::string> text = take(name);
  if (!text) return std::nullopt;
  text = lower_case(*text);
  if (std::ranges::count(words, *text) > 0) return text;
  throw bad_option(name, fmt::format("cannot be \"{}\"", *text))
      .with_hint(fmt::format("The values are '{}'.", fmt::join(words, "', '")));
}

std::optional<std::chrono::microseconds> ConnectorOptions::take_duration(const std::string& name) {
  constexpr std::string_view kWanted = "an interval above 0 and up to a year, such as '30 seconds'";
  const std::optional<std::string> text = take(name);
  if (!text) return std::nullopt;
  const Int128 span = parse_option(name, *text, TypeId::Interval, kWanted).as<Interval>().span();
  if (span <= 0 || span > 366 * kMicrosPerDay) throw bad_option(name, fmt::format("must be {}", kWanted));
  return std::chrono::microseconds(static_cast<int64_t>(span));
}

std::vector<Option> ConnectorOptions::take_prefixed(std::string_view prefix) {
  std::vector<Option> taken;
  std::erase_if(options_, [&](const auto& option) {
    if (!option.first.starts_with(prefix)) return false;
    taken.push_back({option.first.substr(prefix.size()), option.second});
    return true;
  });
  return taken;
}

void ConnectorOptions::require_all_taken(std::string_view connector, std::string_view known) const {
  if (const std::optional<std::string> name = left_over()) {
    throw bad_option(*name, fmt::format("is not known to the {} connector", connector)).with_hint(std::string(known));
  }
}

std::optional<std::string> ConnectorOptions::left_over() const {
  return options_.empty() ? std::nullopt : std::optional(options_.begin()->first);
}

int64_t integer_option(std::string_view name, std::string_view text, int64_t least, int64_t greatest) {
  int64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size() || value < least || value > greatest) {
    throw bad_option(name, fmt::format("must be a whole number from {} to {}, not \"{}\"", least, greatest, text));
  }
  return value;
}

Error bad_option(std::string_view name, std::string_view problem) {
  return {sqlstate::kInvalidParameterValue, fmt::format("option \"{}\" {}", name, problem)};
}

}  // namespace freshet
