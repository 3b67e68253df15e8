#pragma once

#include <cstdint>
#include <string_view>

namespace freshet {

class Arena;
class ConnectorOptions;

/// What Debezium sends for a long value that an update left alone.
inline constexpr std::string_view kDebeziumPlaceholder = "__debezium_unavailable_value";

/// What a string is that stands for bytes. Debezium's binary.handling.mode decides, and its events do not say how.
enum class ByteSpelling : uint8_t {
  Native,      ///< As the format has it outside Debezium's events.
  Undeclared,  ///< Base64, but what could as well be hexadecimal is refused.
  Base64,
  Hex,
};

/// Takes `binary_encoding`.
ByteSpelling take_byte_spelling(ConnectorOptions& options);

/// For any spelling but Native. The bytes outlive `text`. Throws.
std::string_view decode_spelled_bytes(std::string_view text, ByteSpelling spelling, Arena& arena);

}  // namespace freshet
