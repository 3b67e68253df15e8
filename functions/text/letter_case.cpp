#include <algorithm>
#include <clocale>
#include <cwctype>

#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

Result<std::string_view> change_unicode_case(CallContext& context, std::string_view text, LetterCase letter_case) {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (kLocale == nullptr) {
    return context.fail(unsupported("changing the case of non-ASCII text without the C.UTF-8 locale",
                                    "Install that locale on the server."));
  }
  const auto for_each_mapped = [&](auto&& visit) {
    bool in_word = false;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view character = first_character(rest);
      rest.remove_prefix(character.size());
      const bool lower = letter_case == LetterCase::Lower || (letter_case == LetterCase::Title && in_word);
      const wint_t code = (lower ? towlower_l : towupper_l)(code_point_of(character), kLocale);
      in_word = iswalnum_l(code, kLocale) != 0;
      visit(code);
    }
  };
  size_t size = 0;
  char scratch[4];
  for_each_mapped([&](wint_t code) { size += encode_character(scratch, code) - scratch; });
  const auto [room, outcome] = allocate_text(context, size);
  if (outcome == Outcome::Failed) return outcome;
  char* out = room;
  for_each_mapped([&](wint_t code) { out = encode_character(out, code); });
  return std::string_view(room, size);
}

}  // namespace

Result<std::string_view> change_case(CallContext& context, std::string_view text, LetterCase letter_case) {
  if (letter_case == LetterCase::Title || !is_ascii(text)) {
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
