#pragma once

#include <optional>
#include <string_view>

#include "common/copy_format.h"
#include "common/type.h"
#include "formats/debezium/spelled_bytes.h"
#include "formats/json/json_tokens.h"

namespace freshet {

/// What JSON does not say of a column's values.
struct JsonSpelling {
  /// What a string is that stands for a number. "1234" could be either.
  enum class Decimals : uint8_t { Digits, Base64, Undeclared };

  TimeUnit unit = TimeUnit::Undeclared;
  Decimals decimals = Decimals::Digits;
  std::optional<int32_t> scale;  ///< Of base64.
  ByteSpelling bytes = ByteSpelling::Native;
};

/// Turns any JSON value into a datum of any type, by the table in docs/formats.md.
struct JsonValueReader {
  const JsonTokens& tokens;
  const JsonSpelling& spelling;
  Arena& arena;
  std::string_view time_zone;

  /// False for NULL. Long text lies in the tokens' text or the arena. Throws.
  bool read(Token value, Type type, void* datum) const;
};

}  // namespace freshet
