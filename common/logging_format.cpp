#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/logging.h"
#include "common/utf8.h"

namespace freshet::logging {
namespace {

constexpr std::string_view kLevelNames[] = {"debug", "info", "warning", "error"};
constexpr char32_t kReplacement = 0xfffd;

struct Character {
  char32_t code;
  size_t bytes;
};

/// A byte that starts no valid character reads as the replacement character.
Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (find_invalid_utf8(text.substr(0, bytes))) return {kReplacement, 1};
  char32_t code = lead & (0x7fU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) code = code << 6 | (byte & 0x3f);
  return {code, bytes};
}

/// Whether some reader would take it for the end of a line, a command to the terminal, or a change of direction.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// With JSON's escapes, in both formats.
std::string escaped(std::string_view text, bool within_quotes) {
  std::string result;
  while (!text.empty()) {
    if (result.size() >= kMaxTextBytes) return result + "...";
    const auto [code, bytes] = first_character(text);
    if (code == '\n') {
      result += "\\n";
    } else if (is_control(code) || code == kReplacement) {
      result += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    } else {
      if (within_quotes && (code == '"' || code == '\\')) result += '\\';
      result += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return result;
}

std::string in_quotes(std::string_view text) { return '"' + escaped(text, true) + '"'; }

bool is_one_word(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < 0x7f && c != '"' && c != '\\' && c != '='; };
  return !text.empty() && text.size() <= kMaxTextBytes && std::ranges::all_of(text, is_plain);
}

}  // namespace

Field::Field(std::string_view name, double number)
    : name(name), value(fmt::format("{:.3f}", number)), is_text(!std::isfinite(number)) {}

std::string format_line(Format format, int64_t time, Level level, std::string_view message,
                        std::span<const Field> fields) {
  const std::string when = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(time / 1'000'000), time / 1000 % 1000);
  const std::string_view level_name = kLevelNames[static_cast<size_t>(level)];
  if (format == Format::Text) {
    std::string line = fmt::format("{} {}: {}", when, level_name, escaped(message, false));
    for (const Field& field : fields) {
      line += fmt::format(" {}={}", field.name, is_one_word(field.value) ? field.value : in_quotes(field.value));
    }
    return line;
  }
  std::string line = fmt::format(R"({{"time":"{}","level":"{}","message":{})", when, level_name, in_quotes(message));
  for (const Field& field : fields) {
    line += fmt::format(R"(,"{}":{})", field.name, field.is_text ? in_quotes(field.value) : field.value);
  }
  return line + '}';
}

}  // namespace freshet::logging
