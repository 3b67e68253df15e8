#include "parser/secrets.h"

#include <algorithm>
#include <utility>

#include "common/ascii.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet {
namespace {

using syntax::Scanner;

constexpr std::string_view kPassword = "password";
constexpr std::string_view kHidden = "********";

bool mentions_password(std::string_view text) { return !std::ranges::search(text, kPassword, {}, to_lower).empty(); }

bool starts_role_statement(std::string_view first, std::string_view second) {
  return (is_word(first, "create") || is_word(first, "alter")) &&
         (is_word(second, "role") || is_word(second, "user") || is_word(second, "group"));
}

enum class Secrecy : uint8_t { None, Whole, ConnectionString, Url };

Secrecy secrecy_of(std::string_view option) {
  const std::string name = lower_case(option);
  if (name == "dsn") return Secrecy::ConnectionString;
  if (name == "url" || name == "registry" || name.ends_with(".url")) return Secrecy::Url;
  for (const std::string_view part :
       {"password", "secret", "token", "credential", ".key", "header.", "user_info", "jaas", "oauthbearer.config"}) {
    if (name.find(part) != std::string::npos) return Secrecy::Whole;
  }
  return Secrecy::None;
}

/// Keeps the scheme and the host. A path is often all the proof that a webhook asks for.
std::string shown_url(std::string_view url, bool with_path) {
  const size_t scheme = url.find("://");
  if (scheme == std::string_view::npos) return std::string(kHidden);
  std::string shown(url.substr(0, scheme + 3));
  std::string_view rest = url.substr(scheme + 3);
  if (const size_t user = rest.rfind('@'); user != std::string_view::npos) {
    // An @ after a slash may lie in a password or in the path, so nothing on either side of it is safe.
    if (rest.find_first_of("/?#") < user) return shown.append(kHidden);
    shown.append(kHidden);
    rest.remove_prefix(user);
  }
  const size_t end = std::min(rest.find_first_of(with_path ? "?#" : "/?#"), rest.size() - 1);
  return shown.append(rest.substr(0, end + 1)).append(end + 1 < rest.size() ? kHidden : "");
}

/// A password may be quoted and hold anything, so all that follows it goes too.
std::string shown_connection_string(std::string_view text) {
  if (text.starts_with("postgres") && text.find("://") != std::string_view::npos) return shown_url(text, true);
  const size_t password = lower_case(text).find(kPassword);
  if (password == std::string::npos) return std::string(text);
  return std::string(text.substr(0, password)).append("password=").append(kHidden);
}

std::string shown_value(Secrecy secrecy, const Scanner::Piece& piece) {
  std::string value(kHidden);
  if (secrecy != Secrecy::Whole && piece.kind == Scanner::Kind::String) {
    const std::string given = syntax::string_value(piece.text, piece.position);
    value = secrecy == Secrecy::Url ? shown_url(given, false) : shown_connection_string(given);
  }
  std::string literal = "'";
  for (const char c : value) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

/// Follows the pieces of statements, to find the values of secret options. It watches every CREATE and ALTER, since a
/// statement that is refused, such as another system's CREATE SOURCE, shows in pg_stat_activity too.
class OptionWatcher {
 public:
  /// How secret this piece is.
  Secrecy next(const Scanner::Piece& previous, const Scanner::Piece& piece) {
    if (piece.is(';')) *this = {};
    defines_ |= is_word(piece.text, "create") || is_word(piece.text, "alter");
    // A sink has no other brackets, so its options are known even where WITH was forgotten.
    is_sink_ |= is_word(previous.text, "create") && is_word(piece.text, "sink");
    const bool may_open = is_sink_ || is_word(previous.text, "with") || is_word(previous.text, "set");
    in_options_ |= defines_ && may_open && piece.is('(');
    in_options_ &= !(previous.is(')') && is_word(piece.text, "as"));
    if (!in_options_) return Secrecy::None;
    if (piece.is('(') || piece.is(',')) {
      name_.clear();
    } else if (previous.is('=') || piece.kind == Scanner::Kind::String) {
      return secrecy_of(std::exchange(name_, {}));
    } else if (!piece.is('=')) {
      name_ += piece.kind == Scanner::Kind::QuotedName ? piece.text.substr(1, piece.text.size() - 2) : piece.text;
    }
    return Secrecy::None;
  }

 private:
  bool defines_ = false;
  bool is_sink_ = false;
  bool in_options_ = false;
  std::string name_;
};

}  // namespace

/// PASSWORD before a string gives one away anywhere. In a statement about a role either is enough, as the other may
/// have been mistyped.
std::optional<size_t> find_secret(std::string_view sql) {
  Scanner scanner(sql);
  Scanner::Piece previous;
  OptionWatcher options;
  bool about_role = false;
  for (auto piece = scanner.next(); piece.kind != Scanner::Kind::End; previous = std::exchange(piece, scanner.next())) {
    if (options.next(previous, piece) != Secrecy::None) return piece.position;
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
  return secret ? std::string(sql.substr(0, *secret)).append(kHidden) : std::string(sql);
}

std::string with_secret_options_hidden(std::string_view sql) {
  Scanner scanner(sql);
  Scanner::Piece previous;
  OptionWatcher options;
  std::string shown;
  size_t copied = 0;
  for (auto piece = scanner.next(); piece.kind != Scanner::Kind::End; previous = std::exchange(piece, scanner.next())) {
    const Secrecy secrecy = options.next(previous, piece);
    if (secrecy == Secrecy::None) continue;
    shown.append(sql.substr(copied, piece.position - copied));
    if (piece.kind == Scanner::Kind::Symbol) piece = scanner.next();  // The sign of a number.
    shown += shown_value(secrecy, piece);
    copied = piece.end();
  }
  return shown.append(sql.substr(copied));
}

}  // namespace freshet
