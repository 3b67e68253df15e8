#include "planner/statements/ddl/definition_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/ascii.h"
#include "functions/text/quoting.h"
#include "parser/parser.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet::planner {

using syntax::Scanner;

namespace {

/// Where the item of a list that starts at `begin` ends.
size_t end_of_item(std::string_view text, size_t begin) {
  Scanner scanner(text, begin);
  int depth = 0;
  for (Scanner::Piece piece = scanner.next(); depth > 0 || !(piece.is(',') || piece.is(')')); piece = scanner.next()) {
    depth += piece.is('(') || piece.is('[') ? 1 : piece.is(')') || piece.is(']') ? -1 : 0;
    begin = piece.end();
  }
  return begin;
}

/// What comes before an item that follows the one at `position`: a line of its own, if that one has one.
std::string separator_after(std::string_view text, size_t position) {
  const size_t before = text.find_last_not_of(" \t", position - 1);
  return text[before] == '\n' ? fmt::format(",{}", text.substr(before, position - before)) : ", ";
}

/// Where the clause WITH (...) starts or would start, with the space before it.
size_t place_of_options(std::string_view definition) {
  size_t place = created_name(definition).back().end;
  Scanner scanner(definition, place);
  int depth = 0;
  for (Scanner::Piece piece = scanner.next(); piece.kind != Scanner::Kind::End; piece = scanner.next()) {
    if (depth == 0 && (is_word(piece.text, "with") || is_word(piece.text, "as"))) break;
    depth += piece.is('(') ? 1 : piece.is(')') ? -1 : 0;
    place = piece.end();
  }
  return place;
}

std::vector<ast::Option> options_in(std::string_view definition) {
  const auto options_of = [](const auto& create) -> std::vector<ast::Option> {
    if constexpr (requires { create.options.front().end; }) return create.options;
    return {};
  };
  return std::visit(options_of, parse(definition).front().node);
}

}  // namespace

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

void append_column_text(std::string& definition, std::span<const Field> columns, std::string_view text) {
  const size_t name_end = created_name(definition).back().end;
  const ast::Statement statement = parse(definition).front();
  const auto* create = std::get_if<ast::CreateRelation>(&statement.node);
  if (create == nullptr) {
    definition.replace(name_end, std::string::npos, " (");
    for (const Field& column : columns) {
      definition += fmt::format("{} {}, ", functions::quote_identifier(column.name), column.type.name());
    }
    definition.append(text).push_back(')');
  } else if (create->columns.empty()) {
    const size_t inside = Scanner(definition, name_end).next().end();
    definition.insert(inside, fmt::format("{}{}", text, create->constraints.empty() ? "" : ", "));
  } else {
    const size_t last = create->columns.back().name.position;
    definition.insert(end_of_item(definition, last), separator_after(definition, last).append(text));
  }
}

void set_option_text(std::string& definition, std::string_view name, std::string_view text) {
  const std::vector<ast::Option> options = options_in(definition);
  const auto old = std::ranges::find_if(options, [&](const ast::Option& option) { return option.name.text == name; });
  const auto erase = [&](size_t begin, size_t end) { definition.erase(begin, end - begin); };
  if (old == options.end()) {
    if (text.empty()) return;
    if (options.empty()) {
      definition.insert(place_of_options(definition), fmt::format(" WITH ({})", text));
    } else {
      definition.insert(options.back().end, separator_after(definition, options.back().name.position).append(text));
    }
  } else if (!text.empty()) {
    definition.replace(old->name.position, old->end - old->name.position, text);
  } else if (old != options.begin()) {
    erase(old[-1].end, old->end);
  } else if (options.size() > 1) {
    erase(old->name.position, old[1].name.position);
  } else {
    const size_t end = Scanner(definition, old->end).next().end();
    const bool is_tight = end < definition.size() && std::isalpha(static_cast<unsigned char>(definition[end])) != 0;
    const size_t begin = place_of_options(definition);
    definition.replace(begin, end - begin, is_tight ? " " : "");
  }
}

void set_function_body(std::string& definition, const ast::CreateFunction& syntax, std::string_view body) {
  const std::string_view old = Scanner(definition, syntax.body_position).next().text;
  const std::string_view dollars = old.starts_with('$') ? old.substr(0, old.find('$', 1) + 1) : "";
  const bool keeps_dollars = !dollars.empty() && fmt::format("{}{}", body, dollars).find(dollars) == body.size();
  const std::string quoted = keeps_dollars ? fmt::format("{0}{1}{0}", dollars, body) : functions::quote_literal(body);
  definition.replace(syntax.body_position, old.size(), quoted);
}

}  // namespace freshet::planner
