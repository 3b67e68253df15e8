#include "planner/statements/ddl/definition_text.h"

#include <fmt/core.h>

#include <cctype>

#include "functions/text/quoting.h"
#include "parser/parser.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet::planner {

using syntax::Scanner;

std::vector<Word> name_at(std::string_view text, size_t position) {
  std::vector<Word> parts;
  if (position > text.size()) return parts;
  Scanner scanner(text, position);
  do {
    const Scanner::Piece piece = scanner.next();
    if (piece.is('*')) parts.push_back({"*", piece.position, piece.end()});
    if (piece.kind != Scanner::Kind::Word && piece.kind != Scanner::Kind::QuotedName) break;
    parts.push_back({syntax::name_value(piece.text), piece.position, piece.end()});
  } while (scanner.next().is('.'));
  return parts;
}

void replace_word(std::string& text, const Word& word, std::string_view spelling) {
  // A quoted name needs no space beside it, but what takes its place may.
  const auto gap = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0 ? " " : "";
  };
  text.replace(word.begin, word.end - word.begin, fmt::format("{}{}{}", gap(word.begin - 1), spelling, gap(word.end)));
}

std::vector<Word> created_name(std::string_view definition) {
  const auto position_of = [](const auto& create) -> size_t {
    if constexpr (requires { create.name.schema; }) return create.name.position;
    return std::string_view::npos;
  };
  return name_at(definition, std::visit(position_of, parse(definition).front().node));
}

void set_column_list(std::string& definition, std::span<const Field> columns) {
  const size_t begin = created_name(definition).back().end;
  size_t end = begin;
  Scanner scanner(definition, begin);
  if (Scanner::Piece piece = scanner.next(); piece.is('(')) {
    while (!piece.is(')')) piece = scanner.next();
    end = piece.end();
  }
  std::string list;
  for (const Field& column : columns) list += (list.empty() ? "" : ", ") + functions::quote_identifier(column.name);
  definition.replace(begin, end - begin, fmt::format(" ({})", list));
}

void set_function_body(std::string& definition, const ast::CreateFunction& syntax, std::string_view body) {
  const std::string_view old = Scanner(definition, syntax.body_position).next().text;
  const std::string_view dollars = old.starts_with('$') ? old.substr(0, old.find('$', 1) + 1) : "";
  const bool keeps_dollars = !dollars.empty() && fmt::format("{}{}", body, dollars).find(dollars) == body.size();
  const std::string quoted = keeps_dollars ? fmt::format("{0}{1}{0}", dollars, body) : functions::quote_literal(body);
  definition.replace(syntax.body_position, old.size(), quoted);
}

}  // namespace freshet::planner
