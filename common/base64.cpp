#include "common/base64.h"

#include <array>
#include <cstdint>

namespace freshet {
namespace {

constexpr std::array<int8_t, 256> kValues = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 64; ++value) values[kBase64Digits[value]] = value;
  values['-'] = values['+'];
  values['_'] = values['/'];
  return values;
}();

}  // namespace

void append_base64(std::string& out, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i) bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) out += i <= group.size() ? kBase64Digits[bits >> (18 - 6 * i) & 63] : '=';
  }
}

std::optional<std::string_view> decode_base64(std::string_view text, Arena& arena) {
  if (text.size() % 4 == 0 && text.ends_with('=')) text.remove_suffix(text.ends_with("==") ? 2 : 1);
  if (text.size() % 4 == 1) return std::nullopt;
  char* const bytes = arena.allocate(text.size() * 3 / 4);
  size_t size = 0;
  uint32_t bits = 0;
  int held = 0;
  for (const char letter : text) {
    const int value = kValues[static_cast<uint8_t>(letter)];
    if (value < 0) return std::nullopt;
    bits = bits << 6 | value;
    held += 6;
    if (held >= 8) bytes[size++] = static_cast<char>(bits >> (held -= 8));
  }
  return std::string_view(bytes, size);
}

}  // namespace freshet
