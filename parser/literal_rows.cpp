#include "parser/literal_rows.h"

#include <optional>

#include "common/ascii.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

using Kind = ast::Literal::Kind;

std::optional<ast::Expr> number(const Scanner::Piece& piece, uint32_t& ordinal) {
  if (piece.kind != Scanner::Kind::Integer && piece.kind != Scanner::Kind::Decimal) return std::nullopt;
  const Kind kind = piece.kind == Scanner::Kind::Integer ? Kind::Integer : Kind::Decimal;
  return ast::Expr{ast::Literal{kind, std::string(piece.text), ordinal++}, {}, piece.position};
}

std::optional<ast::Expr> read_value(Scanner& scanner, uint32_t& ordinal) {
  const Scanner::Piece piece = scanner.next();
  const auto leaf = [&](ast::Expr::Node node) { return ast::Expr{std::move(node), {}, piece.position}; };
  if (piece.kind == Scanner::Kind::String) {
    return leaf(ast::Literal{Kind::String, string_value(piece.text, piece.position), ordinal++});
  }
  if (piece.is('-') || piece.is('+')) {
    auto magnitude = number(scanner.next(), ordinal);
    if (!magnitude) return std::nullopt;
    ast::Expr sign = leaf(ast::Operator{std::string(piece.text)});
    sign.operands.push_back(std::move(*magnitude));
    return sign;
  }
  if (is_word(piece.text, "null")) return leaf(ast::Literal{Kind::Null});
  if (is_word(piece.text, "true")) return leaf(ast::Literal{Kind::Bool, "true"});
  if (is_word(piece.text, "false")) return leaf(ast::Literal{Kind::Bool, "false"});
  if (is_word(piece.text, "default")) return leaf(ast::Default{});
  return number(piece, ordinal);
}

/// Leaves `result` alone unless a whole row follows.
bool read_row(Scanner& scanner, LiteralRows& result) {
  const Scanner::Piece opening = scanner.next();
  if (!opening.is('(')) return false;
  std::vector<ast::Expr> row;
  if (!result.rows.empty()) row.reserve(result.rows.back().size());
  uint32_t ordinal = result.next_ordinal;
  Scanner::Piece separator;
  do {
    auto value = read_value(scanner, ordinal);
    if (!value) return false;
    row.push_back(std::move(*value));
    separator = scanner.next();
  } while (separator.is(','));
  if (!separator.is(')')) return false;

  if (result.rows.empty()) result.begin = opening.position;
  result.rows.push_back(std::move(row));
  result.end = separator.end();
  result.next_ordinal = ordinal;
  return true;
}

}  // namespace

LiteralRows read_literal_rows(std::string_view sql, size_t position, uint32_t ordinal) {
  LiteralRows result{.next_ordinal = ordinal};
  Scanner scanner(sql, position);
  while (read_row(scanner, result) && scanner.next().is(',')) {
  }
  return result;
}

}  // namespace freshet::syntax
