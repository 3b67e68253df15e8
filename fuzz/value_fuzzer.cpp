// The input is a parameter as Bind brings it: a byte that picks its type, one that picks its format, and the value.

#include "common/postgres_type.h"
#include "common/utf8.h"
#include "functions/binary_form.h"
#include "functions/text_form.h"
#include "fuzz/target.h"

namespace freshet::fuzz {
namespace {

std::string binary_form(TypeId type, const Value& value) {
  std::string field;
  append_binary_field(field, type, value.data());
  return field.substr(sizeof(int32_t));
}

}  // namespace

void run(std::string_view input) {
  if (input.size() < 2) return;
  const TypeId type = postgres_types()[static_cast<uint8_t>(input[0]) % postgres_types().size()].id;
  const bool binary = input[1] % 2 != 0;
  const std::string_view bytes = input.substr(2);
  if (!binary && find_invalid_utf8(bytes)) return;

  const Value value = binary ? receive_value(type, bytes) : parse_value(type, bytes);
  require(!find_invalid_utf8(to_text(value)), "a value prints as UTF-8");

  const std::string sent = binary_form(type, value);
  try {
    require(binary_form(type, receive_value(type, sent)) == sent, "a value survives its binary form");
  } catch (const Error&) {
    require(false, "what is sent can be received");
  }
}

}  // namespace freshet::fuzz
