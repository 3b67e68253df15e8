#include <algorithm>
#include <clocale>
#include <cwctype>

#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

size_t encoded_size(wint_t code) { return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4; }

char* encode(char* out, wint_t code) {
  const size_t size = encoded_size(code);
  for (size_t i = size - 1; i > 0; --i, code >>= 6) out[i] = static_cast<char>(0x80 | (code & 0x3f));
  out[0] = static_cast<char>(size == 1 ? code : 0xff00U >> size | code);
  return out + size;
}

Result<std::string_view> change_unicode_case(CallContext& context, std::string_view text, LetterCase letter_case) {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (kLocale == nullptr) {
    return context.fail(unsupported("changing the case of non-ASCII text without the C.UTF-8 locale",
                                    "Install that locale on the server."));
  }
  const auto for_each_mapped = [&](auto&& visit) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view character = first_character(rest);
      rest.remove_prefix(character.size());
      visit((letter_case == LetterCase::Lower ? towlower_l : towupper_l)(code_point_of(character), kLocale));
    }
  };
  size_t size = 0;
  for_each_mapped([&](wint_t code) { size += encoded_size(code); });
  const auto [room, outcome] = allocate_text(context, size);
  if (outcome == Outcome::Failed) return outcome;
  char* out = room;
  for_each_mapped([&](wint_t code) { out = encode(out, code); });
  return std::string_view(room, size);
}

}  // namespace

Result<std::string_view> change_case(CallContext& context, std::string_view text, LetterCase letter_case) {
  if (std::ranges::any_of(text, [](char c) { return static_cast<uint8_t>(c) >= 0x80; })) {
    return change_unicode_case(context, text, letter_case);
  }
  const auto [room, outcome] = allocate_text(context, text.size());
  if (outcome == Outcome::Failed) return outcome;
  const int upper_bit = letter_case == LetterCase::Upper ? 'a' - 'A' : 0;
  std::ranges::transform(text, room,
                         [&](char c) { return is_letter(c) ? static_cast<char>(to_lower(c) - upper_bit) : c; });
  return std::string_view(room, text.size());
}

}  // namespace freshet::functions
