#include "parser/secrets.h"

#include <algorithm>
#include <utility>

#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet {
namespace {

using syntax::is_word;
using syntax::Scanner;

constexpr std::string_view kPassword = "password";

bool mentions_password(std::string_view text) {
  return !std::ranges::search(text, kPassword, {}, [](char c) { return syntax::to_lower(c); }).empty();
}

bool starts_role_statement(std::string_view first, std::string_view second) {
  return (is_word(first, "create") || is_word(first, "alter")) &&
         (is_word(second, "role") || is_word(second, "user") || is_word(second, "group"));
}

}  // namespace

/// PASSWORD before a string gives one away anywhere. In a statement about a role either is enough, as the other may
/// have been mistyped.
std::optional<size_t> find_secret(std::string_view sql) {
  Scanner scanner(sql);
  Scanner::Piece previous;
  bool about_role = false;
  for (auto piece = scanner.next(); piece.kind != Scanner::Kind::End; previous = std::exchange(piece, scanner.next())) {
    const bool after_keyword = is_word(previous.text, kPassword);
    if (piece.kind == Scanner::Kind::Invalid) {
      // The scan ends here, and a quote or comment that is left open swallows the statements after it.
      const bool suspect = about_role || mentions_password(sql.substr(previous.position));
      return suspect ? std::optional(previous.end()) : std::nullopt;
    }
    const bool is_string = piece.kind == Scanner::Kind::String;
    if (about_role ? after_keyword || is_string : after_keyword && is_string) return piece.position;
    about_role = !piece.is(';') && (about_role || starts_role_statement(previous.text, piece.text));
  }
  return std::nullopt;
}

std::string without_secrets(std::string_view sql) {
  const auto secret = find_secret(sql);
  return secret ? std::string(sql.substr(0, *secret)) + "********" : std::string(sql);
}

}  // namespace freshet
