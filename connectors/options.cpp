#include "connectors/options.h"

#include <fmt/core.h>

#include <charconv>

namespace freshet {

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
