#include "functions/text/quoting.h"

#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

/// The keywords that PostgreSQL restricts in any way, each between spaces.
constexpr Text kKeywords =
    " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case"
    " cast char character check coalesce collate collation column concurrently constraint create cross"
    " current_catalog current_date current_role current_schema current_time current_timestamp current_user dec"
    " decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign"
    " freeze from full grant greatest group grouping having ilike in initially inner inout int integer intersect"
    " interval into is isnull join lateral leading least left like limit localtime localtimestamp national natural"
    " nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay"
    " placing position precision primary real references returning right row select session_user setof similar"
    " smallint some substring symmetric table tablesample then time timestamp to trailing treat trim true union"
    " unique user using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement"
    " xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable ";

/// Between `quote`s, with each of `doubled` written twice.
std::string quoted(Text text, char quote, Text doubled) {
  std::string out(1, quote);
  for (const char c : text) out.append(doubled.find(c) == Text::npos ? 1 : 2, c);
  return out + quote;
}

Result<Text> quote_name(CallContext& context, Text name) { return copy_text(context, quote_identifier(name)); }
Result<Text> quote_text(CallContext& context, Text text) { return copy_text(context, quote_literal(text)); }

Result<Text> quote_nullable(CallContext& context, std::optional<Text> text) {
  return text ? quote_text(context, *text) : Text("NULL");
}

}  // namespace

std::string quote_identifier(Text name) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_'; };
  const bool bare = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain) &&
                    find_text(kKeywords, ' ' + std::string(name) + ' ') == Text::npos;
  return bare ? std::string(name) : quoted(name, '"', "\"");
}

std::string quote_literal(Text text) { return (text.find('\\') == Text::npos ? "" : "E") + quoted(text, '\'', "'\\"); }

void register_quoting(Registry& registry) {
  registry.add_throwing<quote_name>("quote_ident");
  registry.add_throwing<quote_text>("quote_literal");
  registry.add_throwing<quote_nullable>("quote_nullable");
}

}  // namespace freshet::functions
