#include "formats/debezium/spelled_bytes.h"

#include <charconv>

#include "common/base64.h"
#include "formats/options.h"

namespace freshet {
namespace {

Error bad_bytes(std::string message) {
  return Error(sqlstate::kInvalidTextRepresentation, std::move(message))
      .with_hint("Set the option binary_encoding to 'hex' if that is Debezium's binary.handling.mode, else 'base64'.");
}

/// Debezium writes its digits in lower case.
bool could_be_hex(std::string_view text) {
  return !text.empty() && text.size() % 2 == 0 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::optional<std::string_view> decode_hex(std::string_view text, Arena& arena) {
  if (text.size() % 2 != 0) return std::nullopt;
  char* const bytes = arena.allocate(text.size() / 2);
  for (size_t i = 0; i < text.size() / 2; ++i) {
    const char* const pair = text.data() + 2 * i;
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes[i] = static_cast<char>(byte);
  }
  return std::string_view(bytes, text.size() / 2);
}

}  // namespace

ByteSpelling take_byte_spelling(ConnectorOptions& options) {
  const std::optional<std::string> name = options.take_choice("binary_encoding", {"base64", "hex"});
  return !name ? ByteSpelling::Undeclared : name == "hex" ? ByteSpelling::Hex : ByteSpelling::Base64;
}

std::string_view decode_spelled_bytes(std::string_view text, ByteSpelling spelling, Arena& arena) {
  if (text == kDebeziumPlaceholder) return kDebeziumPlaceholder;  // It is not encoded, yet would pass for base64.
  if (spelling == ByteSpelling::Undeclared && could_be_hex(text)) {
    throw bad_bytes("the bytes could be in hexadecimal or in base64");
  }
  const bool is_hex = spelling == ByteSpelling::Hex;
  if (const auto bytes = is_hex ? decode_hex(text, arena) : decode_base64(text, arena)) return *bytes;
  throw bad_bytes(is_hex ? "the bytes are not in hexadecimal" : "the bytes are not in base64");
}

}  // namespace freshet
