#include "clients/cpp/watch/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cstdint>
#include <cwchar>
#include <stdexcept>

namespace freshet::watch {
namespace {

/// The server's text is UTF-8, whatever the user's locale.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (utf8 == nullptr) throw std::runtime_error("the locale C.UTF-8 is not installed");
    outer_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(outer_); }

 private:
  locale_t outer_;
};

struct Character {
  uint32_t code = 0;
  size_t bytes = 1;
  int width = -1;  // Negative if it is not to be shown.
};

/// These take no room, but turn the text after them round.
bool sets_direction(uint32_t code) { return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069); }

Character first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return {lead, 1, lead >= ' ' && lead != 0x7f ? 1 : -1};
  const Utf8Locale locale;
  std::mbstate_t state{};
  wchar_t wide = 0;
  const size_t bytes = std::mbrtowc(&wide, text.data(), text.size(), &state);
  if (bytes > text.size()) return {lead};
  const auto code = static_cast<uint32_t>(wide);
  return {code, bytes, sets_direction(code) ? -1 : wcwidth(wide)};
}

std::string escape(const Character& character) {
  if (character.code == '\n') return "\\n";
  if (character.code == '\r') return "\\r";
  if (character.code == '\t') return "\\t";
  if (character.bytes == 1) return fmt::format("\\x{:02x}", character.code);
  return character.code <= 0xffff ? fmt::format("\\u{:04x}", character.code) : fmt::format("\\U{:08x}", character.code);
}

/// The longest start of the text that fits, and its width.
std::pair<std::string_view, size_t> start_within(std::string_view text, size_t room) {
  size_t bytes = 0;
  size_t width = 0;
  while (bytes < text.size()) {
    const Character character = first_character(text.substr(bytes));
    const auto more = static_cast<size_t>(std::max(character.width, 0));
    if (more > room - width) break;
    width += more;
    bytes += character.bytes;
  }
  return {text.substr(0, bytes), width};
}

}  // namespace

std::string harmless(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.width < 0) {
      result += escape(character);
    } else {
      result += character.code == '\\' ? "\\\\" : text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return result;
}

size_t width_of(std::string_view text) { return start_within(text, SIZE_MAX).second; }

std::string fitted(std::string_view text, size_t width, Align align) {
  if (width == 0) return "";
  if (const auto [start, used] = start_within(text, width); start.size() == text.size()) {
    const std::string padding(width - used, ' ');
    return align == Align::Left ? std::string(text) + padding : padding + std::string(text);
  }
  const auto [start, used] = start_within(text, width - 1);
  return std::string(start) + "…" + std::string(width - 1 - used, ' ');
}

}  // namespace freshet::watch
