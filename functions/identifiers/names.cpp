// Qualified names, and the names of PostgreSQL's encodings.

#include <algorithm>
#include <iterator>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

bool starts_identifier(char c) { return is_letter(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80; }
bool continues_identifier(char c) { return starts_identifier(c) || is_digit(c) || c == '$'; }

/// Empty if none stands here, or its quotes are not closed.
std::string read_identifier(Scanner& in) {
  std::string name;
  if (starts_identifier(in.peek())) {
    std::ranges::transform(in.take_while(continues_identifier), std::back_inserter(name), to_lower);
    return name;
  }
  while (in.accept('"')) {
    name += in.take_while([](char c) { return c != '"'; });
    if (!in.accept('"')) return {};
    if (in.peek() == '"') name += '"';
  }
  return name;
}

/// Unless `strict`, it ignores what follows the last identifier, such as a function's parameters.
ArrayOf<String> split_name(CallContext& context, std::string_view text, bool strict) {
  const auto refuse = [&] {
    or_throw(context,
             fail_quoting(context, sqlstate::kInvalidParameterValue, "string is not a valid identifier: {}", text));
  };
  ArrayBuilder parts(TypeId::Text);
  Scanner in(text);
  do {
    in.take_while(is_space);
    const std::string name = read_identifier(in);
    if (name.empty()) refuse();
    const String part(name);
    parts.add(&part);
    in.take_while(is_space);
  } while (in.accept('.'));
  if (strict && !in.done()) refuse();
  return parts.finish<String>(context);
}

ArrayOf<String> split_name_strictly(CallContext& context, std::string_view text) {
  return split_name(context, text, true);
}

/// In the order of their numbers.
constexpr std::string_view kEncodings[] = {
    "SQL_ASCII",     "EUC_JP",  "EUC_CN",  "EUC_KR",  "EUC_TW",     "EUC_JIS_2004", "UTF8",
    "MULE_INTERNAL", "LATIN1",  "LATIN2",  "LATIN3",  "LATIN4",     "LATIN5",       "LATIN6",
    "LATIN7",        "LATIN8",  "LATIN9",  "LATIN10", "WIN1256",    "WIN1258",      "WIN866",
    "WIN874",        "KOI8R",   "WIN1251", "WIN1252", "ISO_8859_5", "ISO_8859_6",   "ISO_8859_7",
    "ISO_8859_8",    "WIN1250", "WIN1253", "WIN1254", "WIN1255",    "WIN1257",      "KOI8U",
    "SJIS",          "BIG5",    "GBK",     "UHC",     "GB18030",    "JOHAB",        "SHIFT_JIS_2004"};

Name encoding_name(int32_t number) {
  return {String(number >= 0 && number < std::ssize(kEncodings) ? kEncodings[number] : "")};
}

Name database_encoding() { return {String("UTF8")}; }

/// Case and punctuation do not count.
int32_t encoding_number(std::string_view name) {
  const auto bare = [](std::string_view text) {
    std::string kept;
    for (const char c : text) kept.append(is_letter(c) || is_digit(c) ? 1 : 0, to_lower(c));
    return kept;
  };
  const auto* found = std::ranges::find(kEncodings, bare(name), bare);
  return found == std::end(kEncodings) ? -1 : static_cast<int32_t>(found - kEncodings);
}

}  // namespace

void register_names(Registry& registry) {
  registry.add_throwing<split_name>("parse_ident");
  registry.add_throwing<split_name_strictly>("parse_ident");
  registry.add<database_encoding>("getdatabaseencoding");
  registry.add<database_encoding>("pg_client_encoding");
  registry.add<encoding_name>("pg_encoding_to_char");
  registry.add_throwing<encoding_number>("pg_char_to_encoding");
}

}  // namespace freshet::functions
