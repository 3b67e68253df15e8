// Measuring, cutting and joining bytea, and its conversions to and from text.

#include <algorithm>

#include "common/utf8.h"
#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/text.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

int32_t byte_length(const Bytea& bytes) { return static_cast<int32_t>(bytes.size()); }
int32_t bit_length(const Bytea& bytes) { return byte_length(bytes) * 8; }

Result<Bytea> join(CallContext& context, const Bytea& a, const Bytea& b) {
  const Result<std::string_view> joined = concatenate(context, a.view(), b.view());
  return joined.failed() ? Result<Bytea>(Outcome::Failed) : Bytea{String(joined.value)};
}

Bytea cut(const Bytea& bytes, int64_t first, int64_t end) {
  const auto offset = [&](int64_t place) {
    return static_cast<size_t>(std::clamp<int64_t>(place - 1, 0, byte_length(bytes)));
  };
  return {String(bytes.view().substr(offset(first), offset(end) - offset(first)))};
}

Bytea bytes_from(const Bytea& bytes, int32_t first) { return cut(bytes, first, INT64_MAX); }

Result<Bytea> bytes_from_for(CallContext& context, const Bytea& bytes, int32_t first, int32_t count) {
  if (count < 0) return fail(context, sqlstate::kSubstringError, "negative substring length not allowed");
  return cut(bytes, first, int64_t{first} + count);
}

int32_t position(const Bytea& bytes, const Bytea& wanted) {
  return static_cast<int32_t>(find_text(bytes.view(), wanted.view()) + 1);
}

size_t checked_index(const Bytea& bytes, int32_t index) {
  if (index >= 0 && index < byte_length(bytes)) return static_cast<size_t>(index);
  throw Error(sqlstate::kArraySubscriptError,
              "index " + std::to_string(index) + " out of valid range, 0.." + std::to_string(byte_length(bytes) - 1));
}

int32_t get_byte(const Bytea& bytes, int32_t index) {
  return static_cast<uint8_t>(bytes.view()[checked_index(bytes, index)]);
}

Bytea set_byte(CallContext& context, const Bytea& bytes, int32_t index, int32_t value) {
  std::string changed(bytes.view());
  changed[checked_index(bytes, index)] = static_cast<char>(value);
  return {keep_text(context, changed)};
}

/// The other encoding is UTF-8.
bool is_latin1(std::string_view encoding) {
  std::string name;
  for (const char c : encoding) {
    if (is_letter(c) || is_digit(c)) name += to_lower(c);
  }
  if (name == "utf8" || name == "unicode") return false;
  if (name == "latin1" || name == "iso88591") return true;
  throw unsupported("encoding \"" + std::string(encoding) + '"', "The encodings are UTF8 and LATIN1.");
}

Bytea convert_to(CallContext& context, const String& text, std::string_view encoding) {
  if (!is_latin1(encoding)) return {text};
  std::string bytes;
  for (std::string_view rest = text.view(); !rest.empty();) {
    const std::string_view character = first_character(rest);
    if (code_point_of(character) > UINT8_MAX) {
      throw Error(sqlstate::kUntranslatableCharacter,
                  "character \"" + std::string(character) + R"(" has no equivalent in encoding "LATIN1")");
    }
    bytes += static_cast<char>(code_point_of(character));
    rest.remove_prefix(character.size());
  }
  return {keep_text(context, bytes)};
}

String from_latin1(CallContext& context, std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto code = static_cast<uint8_t>(c);
    if (code >= 0x80) text += static_cast<char>(0xc0 | code >> 6);
    text += static_cast<char>(code >= 0x80 ? code & 0xbf : code);
  }
  return keep_text(context, text);
}

String convert_from(CallContext& context, const Bytea& bytes, std::string_view encoding) {
  const String text = is_latin1(encoding) ? from_latin1(context, bytes.view()) : static_cast<const String&>(bytes);
  if (const std::optional<size_t> offset = find_invalid_utf8(text.view())) throw invalid_utf8(text.view(), *offset);
  return text;
}

}  // namespace

void register_byte_functions(Registry& registry) {
  registry.add<byte_length>("length");
  registry.add<byte_length>("octet_length");
  registry.add<bit_length>("bit_length");
  registry.add<join>("||");
  for (const std::string_view name : {"substring", "substr"}) {
    registry.add<bytes_from>(name);
    registry.add<bytes_from_for>(name);
  }
  registry.add<position>("position");
  registry.add_throwing<get_byte>("get_byte");
  registry.add_throwing<set_byte>("set_byte");
  registry.add_throwing<convert_to>("convert_to");
  registry.add_throwing<convert_from>("convert_from");
}

}  // namespace freshet::functions
