#include "formats/field_text.h"

#include <algorithm>
#include <charconv>

#include "common/utf8.h"

namespace freshet {
namespace {

std::string_view unquote(std::string_view raw, const CopyFormat& format, Arena& arena) {
  char* const text = arena.allocate(raw.size());
  size_t size = 0;
  bool inside = false;
  for (size_t at = 0; at < raw.size(); ++at) {
    if (inside && raw[at] == format.escape && at + 1 < raw.size() &&
        (raw[at + 1] == format.escape || raw[at + 1] == format.quote)) {
      text[size++] = raw[++at];
    } else if (raw[at] == format.quote) {
      inside = !inside;
    } else {
      text[size++] = raw[at];
    }
  }
  return {text, size};
}

/// Takes up to `most` digits off the front of `rest`.
std::optional<char> take_byte(std::string_view& rest, size_t most, int base) {
  unsigned value = 0;
  const auto [end, problem] = std::from_chars(rest.data(), rest.data() + std::min(most, rest.size()), value, base);
  if (problem != std::errc()) return std::nullopt;
  rest.remove_prefix(end - rest.data());
  return static_cast<char>(value);
}

/// Takes what follows a backslash off the front of `rest`.
char take_escape(std::string_view& rest) {
  if (rest.empty()) {  // A CRLF followed, of which a backslash could escape only half.
    throw Error(sqlstate::kBadCopyFileFormat, "line ends with a backslash").with_hint(R"(Use "\\" to represent one.)");
  }
  if (const std::optional<char> byte = take_byte(rest, 3, 8)) return *byte;
  const char letter = rest.front();
  rest.remove_prefix(1);
  if (letter == 'x') return take_byte(rest, 2, 16).value_or('x');
  if (letter == '.') {
    throw Error(sqlstate::kBadCopyFileFormat, "end-of-copy marker corrupt")
        .with_hint(R"(The marker "\." must be alone on its line. Use "\\" to represent a backslash.)");
  }
  const size_t control = std::string_view("btnvfr").find(letter);
  return control != std::string_view::npos ? static_cast<char>('\b' + control) : letter;
}

std::string_view unescape(std::string_view rest, Arena& arena) {
  char* const bytes = arena.allocate(rest.size());
  size_t size = 0;
  while (!rest.empty()) {
    const char byte = rest.front();
    rest.remove_prefix(1);
    bytes[size++] = byte == '\\' ? take_escape(rest) : byte;
  }
  const std::string_view text(bytes, size);
  if (const std::optional<size_t> invalid = find_invalid_utf8(text)) throw invalid_utf8(text, *invalid);
  return text;
}

}  // namespace

NullRule NullRule::of(const CopyFormat& format, size_t column) {
  return {std::ranges::count(format.force_not_null, column) > 0, std::ranges::count(format.force_null, column) > 0};
}

std::optional<std::string_view> field_text(std::string_view raw, const CopyFormat& format, NullRule rule,
                                           Arena& arena) {
  if (raw == format.null) return rule.force_not_null ? std::optional(raw) : std::nullopt;
  if (format.kind == CopyFormat::Kind::Text) {
    return raw.find('\\') == std::string_view::npos ? raw : unescape(raw, arena);
  }
  if (raw.find(format.quote) == std::string_view::npos) return raw;
  const std::string_view text = unquote(raw, format, arena);
  return rule.force_null && text == format.null ? std::nullopt : std::optional(text);
}

}  // namespace freshet
