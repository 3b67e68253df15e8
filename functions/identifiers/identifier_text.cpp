#include "functions/identifiers/identifier_text.h"

#include <algorithm>
#include <limits>

#include "common/utf8.h"
#include "functions/failures.h"
#include "functions/scanner.h"

namespace freshet::functions {

Result<Oid> parse_oid(CallContext& context, std::string_view text) {
  Scanner scanner(trim_spaces(text));
  const bool negative = scanner.minus();
  const std::string_view digits = scanner.digits();
  if (digits.empty() || !scanner.done()) return invalid_input(context, TypeId::Oid, text);
  const int64_t value = negative ? -saturated_value(digits) : saturated_value(digits);
  if (value < std::numeric_limits<int32_t>::min() || value > std::numeric_limits<uint32_t>::max()) {
    return fail_quoting(context, sqlstate::kNumericValueOutOfRange, "value {} is out of range for type oid", text);
  }
  return Oid{static_cast<uint32_t>(value)};
}

Reference parse_reference(CallContext& context, TypeId type, std::string_view text) {
  if (const std::optional<uint32_t> number = reference_number(text)) return make_reference(context, *number);
  throw unsupported("a name as the input of type " + Type(type).name(), "Give its number, or cast the name from text.");
}

std::string_view clip_name(std::string_view text) {
  if (text.size() <= Name::kMaxBytes) return text;
  size_t size = Name::kMaxBytes;
  while (is_utf8_continuation(text[size])) --size;
  return text.substr(0, size);
}

Char parse_char(std::string_view text) {
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  if (text.size() == 4 && text[0] == '\\' && std::ranges::all_of(text.substr(1), is_octal)) {
    return Char::of(static_cast<char>((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0')));
  }
  return Char::of(text.empty() ? '\0' : text[0]);
}

void print_char(std::string& out, const Char& value) {
  const auto byte = static_cast<uint8_t>(value.byte());
  if (byte < 0x80) {
    out += value.view();
    return;
  }
  out += '\\';
  for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + (byte >> shift & 7));
}

}  // namespace freshet::functions
