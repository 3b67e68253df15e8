#include "functions/identifiers/reference.h"

#include <algorithm>
#include <string>

#include "functions/identifiers/identifier_text.h"
#include "functions/scanner.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

std::string reference_bytes(uint32_t number, std::string_view name) {
  constexpr uint32_t kKeySize = sizeof number;
  std::string bytes;
  append_big_endian(bytes, number);
  bytes += !name.empty() ? std::string(name) : number == 0 ? "-" : std::to_string(number);
  return bytes.append(reinterpret_cast<const char*>(&kKeySize), sizeof kKeySize);
}

}  // namespace

Reference make_reference(CallContext& context, uint32_t number, std::string_view name) {
  return {Composite(keep_text(context, reference_bytes(number, name)).view())};
}

Value reference_value(TypeId type, uint32_t number, std::string_view name) {
  return Value::text(reference_bytes(number, name), type);
}

std::optional<uint32_t> reference_number(std::string_view text) {
  if (text == "-") return 0;
  if (text.empty() || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  CallContext context;
  const Result<Oid> oid = parse_oid(context, text);
  or_throw(context, oid.outcome);
  return oid.value.number();
}

}  // namespace freshet::functions
