#include "parser/fingerprint.h"

#include <charconv>
#include <cstdint>
#include <limits>
#include <utility>

#include "common/ascii.h"
#include "common/error.h"
#include "common/utf8.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet {
namespace {

using syntax::Scanner;

/// In a shape, a literal is a zero byte, which valid text never holds, and then this letter.
char kind_letter(const Scanner::Piece& literal) {
  if (literal.kind == Scanner::Kind::String) return 's';
  if (literal.kind == Scanner::Kind::Decimal) return 'n';
  int64_t value = 0;
  const char* digits = literal.text.data();
  if (std::from_chars(digits, digits + literal.text.size(), value).ec != std::errc()) return 'n';
  return value <= std::numeric_limits<int32_t>::max() ? 'i' : 'l';
}

}  // namespace

std::optional<Fingerprint> fingerprint(std::string_view sql) {
  if (find_invalid_utf8(sql)) return std::nullopt;

  Fingerprint result;
  size_t copied = 0;
  Scanner scanner(sql);
  Scanner::Piece previous;
  for (auto piece = scanner.next(); piece.kind != Scanner::Kind::End; previous = std::exchange(piece, scanner.next())) {
    switch (piece.kind) {
      case Scanner::Kind::Invalid:
        return std::nullopt;
      case Scanner::Kind::Integer:
      case Scanner::Kind::Decimal:
        result.literals.push_back({std::string(piece.text), piece.position});
        break;
      case Scanner::Kind::String:
        result.holds_password |= is_word(previous.text, "password");
        try {
          result.literals.push_back({syntax::string_value(piece.text, piece.position), piece.position});
        } catch (const Error&) {
          return std::nullopt;
        }
        break;
      default:
        continue;
    }
    result.shape += sql.substr(copied, piece.position - copied);
    result.shape += '\0';
    result.shape += kind_letter(piece);
    copied = piece.end();
  }
  result.shape += sql.substr(copied);
  return result;
}

}  // namespace freshet
