// Functions of single characters and their codes.

#include <fmt/core.h>

#include <unordered_map>

#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

int32_t ascii(Text text) { return text.empty() ? 0 : static_cast<int32_t>(code_point_of(first_character(text))); }

Result<String> chr(CallContext& context, int32_t code) {
  if (code < 0) return fail(context, sqlstate::kInvalidParameterValue, "character number must be positive");
  if (code == 0) return fail(context, sqlstate::kProgramLimitExceeded, "null character not permitted");
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
    return fail(context, sqlstate::kProgramLimitExceeded,
                fmt::format("requested character not valid for encoding: {}", code));
  }
  char bytes[4];
  return String({bytes, encode_character(bytes, code)});
}

template <class T>
Result<Text> to_hex(CallContext& context, T number) {
  return copy_text(context, fmt::format("{:x}", static_cast<std::make_unsigned_t<T>>(number)));
}

Text take_character(Text& text) {
  const Text character = text.empty() ? text : first_character(text);
  text.remove_prefix(character.size());
  return character;
}

/// A character of `from` that has no partner in `to` is dropped.
Result<Text> translate(CallContext& context, Text text, Text from, Text to) {
  std::unordered_map<Text, Text> partners;
  while (!from.empty()) partners.try_emplace(take_character(from), take_character(to));
  std::string out;
  while (!text.empty()) {
    const Text character = take_character(text);
    const auto found = partners.find(character);
    append_within_limit(out, found == partners.end() ? character : found->second);
  }
  return copy_text(context, out);
}

}  // namespace

void register_characters(Registry& registry) {
  registry.add<ascii>("ascii");
  registry.add<chr>("chr");
  registry.add<to_hex<int32_t>>("to_hex");
  registry.add<to_hex<int64_t>>("to_hex");
  registry.add_throwing<translate>("translate");
}

}  // namespace freshet::functions
