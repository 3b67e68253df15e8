// Names, types and other parts that hold no expression.

#include <charconv>

#include "common/ascii.h"
#include "parser/antlr/builder.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

std::vector<int32_t> modifiers(G::ModifiersContext* rule) {
  if (!rule) return {};
  std::vector<int32_t> values{integer_value(token(rule->first))};
  if (rule->second) values.push_back(integer_value(token(rule->second)) * (rule->MINUS() ? -1 : 1));
  return values;
}

std::string internal_name(std::string word) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"boolean", "bool"}, {"smallint", "int2"}, {"int", "int4"},    {"integer", "int4"},   {"bigint", "int8"},
      {"real", "float4"},  {"float", "float8"},  {"dec", "numeric"}, {"decimal", "numeric"}};
  for (const auto& [spelling, name] : kNames) {
    if (word == spelling) return std::string(name);
  }
  return word;
}

/// FLOAT(p) is whichever type has at least p bits of mantissa.
std::string float_with_precision(G::ModifiersContext* precision) {
  if (precision->second) throw syntax_error(token(precision->COMMA()));
  const int32_t bits = integer_value(token(precision->first));
  if (bits < 1 || bits > 53) {
    throw Error(sqlstate::kInvalidParameterValue, bits < 1 ? "precision for type float must be at least 1 bit"
                                                           : "precision for type float must be less than 54 bits")
        .at(token(precision->first).position);
  }
  return bits <= 24 ? "float4" : "float8";
}

ast::TypeName simple_type(G::SimpleTypeContext* rule) {
  const Token& word = first(rule);
  ast::TypeName type{
      .name = name_value(word.text), .modifiers = modifiers(rule->modifiers()), .position = word.position};
  if (auto* second_word = rule->label()) {
    const std::string name = identifier(second_word).text;
    type.name = type.name == "pg_catalog" ? name : type.name + "." + name;
  } else if (rule->PRECISION()) {
    type.name = "float8";
  } else if (word.type == G::CHARACTER) {
    type.name = rule->VARYING() ? "varchar" : "bpchar";
  } else if (word.type == G::BIT && rule->VARYING()) {
    type.name = "varbit";
  } else if (rule->WITH()) {
    type.name += "tz";
  } else if (is_word(word.text, "float") && rule->modifiers()) {
    type = {.name = float_with_precision(rule->modifiers()), .position = word.position};
  } else if (word.type != G::QUOTED_IDENTIFIER) {
    type.name = internal_name(std::move(type.name));
  }
  return type;
}

ast::IntervalField interval_field(const Rule* word) {
  switch (first(word).type) {
    case G::YEAR:
      return ast::IntervalField::Year;
    case G::MONTH:
      return ast::IntervalField::Month;
    case G::DAY:
      return ast::IntervalField::Day;
    case G::HOUR:
      return ast::IntervalField::Hour;
    case G::MINUTE:
      return ast::IntervalField::Minute;
    default:
      return ast::IntervalField::Second;
  }
}

ast::TypeName interval_type(const Token& word, G::ModifiersContext* precision, G::IntervalFieldsContext* fields) {
  using enum ast::IntervalField;
  ast::TypeName type{.name = "interval", .modifiers = modifiers(precision), .position = word.position};
  if (!fields) return type;

  const auto words = fields->intervalField();
  const ast::IntervalFields range{interval_field(words.front()), interval_field(words.back())};
  if (words.size() == 2 && (range.first >= range.last || (range.first < Day) != (range.last < Day))) {
    throw syntax_error(first(words.back()));
  }
  if (fields->modifiers() && range.last != Second) throw syntax_error(first(fields->modifiers()));
  type.interval_fields = range;
  type.modifiers = modifiers(fields->modifiers());
  return type;
}

}  // namespace

Error syntax_error(const Token& token) { return error_near("syntax error", token.spelled().text, token.position); }

Error redundant_option(const Token& token) {
  return Error(sqlstate::kSyntaxError, "conflicting or redundant options").at(token.position);
}

std::string string_of(antlr4::tree::TerminalNode* string) {
  return string_value(token(string).text, token(string).position);
}

int32_t integer_value(const Token& token) {
  const std::string_view digits = token.text.substr(token.type == G::PARAMETER ? 1 : 0);
  int32_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) throw syntax_error(token);
  return value;
}

ast::Identifier identifier(const Token& token) { return {name_value(token.text), token.position}; }

ast::Identifier identifier(const Rule* word) { return identifier(first(word)); }

std::optional<ast::Identifier> optional_identifier(const Rule* word) {
  return word ? std::optional(identifier(word)) : std::nullopt;
}

std::vector<ast::Identifier> identifiers(G::IdentifiersContext* list) {
  std::vector<ast::Identifier> names;
  for (auto* word : list->identifier()) names.push_back(identifier(word));
  return names;
}

std::vector<ast::Identifier> column_list(G::ColumnListContext* list) {
  return list ? identifiers(list->identifiers()) : std::vector<ast::Identifier>();
}

ast::QualifiedName qualified_name(G::QualifiedNameContext* name) {
  if (name->qualifier()) return qualified_name(name->qualifier(), name->label());
  return {.name = name_value(first(name).text), .position = first(name).position};
}

ast::QualifiedName qualified_name(G::QualifierContext* qualifier, G::LabelContext* name) {
  const Token& schema = qualifier->database() ? first(qualifier->label()) : first(qualifier);
  return {name_value(schema.text), identifier(name).text, first(qualifier).position};
}

std::vector<ast::QualifiedName> qualified_names(G::QualifiedNamesContext* list) {
  std::vector<ast::QualifiedName> names;
  for (auto* name : list->qualifiedName()) names.push_back(qualified_name(name));
  return names;
}

ast::ObjectKind object_kind(const Token& word) {
  switch (word.type) {
    case G::STREAM:
      return ast::ObjectKind::Stream;
    case G::TABLE:
      return ast::ObjectKind::Table;
    case G::VIEW:
      return ast::ObjectKind::View;
    case G::MATERIALIZED:
      return ast::ObjectKind::MaterializedView;
    case G::SINK:
      return ast::ObjectKind::Sink;
    default:
      return ast::ObjectKind::Index;
  }
}

std::string option_value(G::OptionValueContext* value) {
  const Token& word = last(value);
  if (word.type == G::STRING) return string_value(word.text, word.position);
  return (value->MINUS() ? "-" : "") + name_value(word.text);
}

ast::TypeName type_name(G::TypeNameContext* type) {
  ast::TypeName name = type->simpleType() ? simple_type(type->simpleType())
                                          : interval_type(first(type), type->modifiers(), type->intervalFields());
  // A bare CHAR has length 1, except as the type of a literal.
  if (first(type).type == G::CHARACTER && name.name == "bpchar" && name.modifiers.empty()) name.modifiers = {1};
  name.array = type->ARRAY() || type->arrayBound(0);
  return name;
}

ast::TypeName type_name(G::TypedLiteralContext* literal) {
  return literal->simpleType() ? simple_type(literal->simpleType())
                               : interval_type(first(literal), literal->modifiers(), literal->intervalFields());
}

}  // namespace freshet::syntax
