#include "common/copy_format.h"

#include <fmt/core.h>

#include "common/error.h"

namespace freshet {

void CopyFormat::check_characters() const {
  const auto require = [](bool holds, sqlstate::Code code, std::string message) {
    if (!holds) throw Error(code, std::move(message));
  };
  const auto has = [](std::string_view text, char c) { return text.find(c) != std::string_view::npos; };
  const bool csv = kind == Kind::Csv;
  const sqlstate::Code invalid = sqlstate::kInvalidParameterValue;
  require(!has("\r\n", delimiter), invalid, "COPY delimiter cannot be newline or carriage return");
  require(!has(null, '\r') && !has(null, '\n'), invalid,
          "COPY null representation cannot use newline or carriage return");
  require(csv || !has("\\.abcdefghijklmnopqrstuvwxyz0123456789", delimiter), invalid,
          fmt::format("COPY delimiter cannot be \"{}\"", delimiter));
  require(!csv || delimiter != quote, invalid, "COPY delimiter and quote must be different");
  require(!has("\r\n", quote) && !has("\r\n", escape), invalid,
          "COPY quote and escape cannot be newline or carriage return");
  require(!has(null, delimiter), sqlstate::kFeatureNotSupported,
          "COPY delimiter must not appear in the NULL specification");
  require(!csv || !has(null, quote), sqlstate::kFeatureNotSupported,
          "CSV quote character must not appear in the NULL specification");
}

TimeUnit parse_time_unit(std::string_view option, std::string_view text) {
  if (text == "days") return TimeUnit::Days;
  if (text == "seconds" || text == "s") return TimeUnit::Seconds;
  if (text == "milliseconds" || text == "ms") return TimeUnit::Milliseconds;
  if (text == "microseconds" || text == "us") return TimeUnit::Microseconds;
  if (text == "nanoseconds" || text == "ns") return TimeUnit::Nanoseconds;
  throw Error(sqlstate::kInvalidParameterValue, fmt::format(R"(option "{}" cannot be "{}")", option, text))
      .with_hint("The units are 'days', 'seconds', 'milliseconds', 'microseconds' and 'nanoseconds'.");
}

}  // namespace freshet
