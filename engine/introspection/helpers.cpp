// Set functions that tools use on the catalogs, and that read nothing but their arguments.

#include <algorithm>

#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"
#include "functions/arrays/array.h"

namespace freshet::introspection {
namespace {

using functions::ArrayView;
using functions::Generator;
using functions::NextRow;

Generator<functions::Element, int32_t> expand_array(functions::Array array) {
  return [array, index = size_t{0}](CallContext& /*context*/) mutable -> NextRow<functions::Element, int32_t> {
    const ArrayView elements(array);
    if (index == elements.size()) return std::nullopt;
    const functions::Element element = elements[index++];
    return std::tuple(element, static_cast<int32_t>(index));
  };
}

Generator<String, MaybeText> split_options(functions::ArrayOf<Text> options) {
  return [options, index = size_t{0}](CallContext& context) mutable -> NextRow<String, MaybeText> {
    const ArrayView elements(options);
    while (index < elements.size() && elements.is_null(index)) ++index;
    if (index == elements.size()) return std::nullopt;
    const Text option = elements.text_at(index++);
    const size_t sign = option.find('=');
    return std::tuple(context.arena->keep(option.substr(0, sign)),
                      sign == Text::npos ? MaybeText() : context.arena->keep(option.substr(sign + 1)));
  };
}

struct KeywordClass {
  char code;
  Text description;
  bool bare_label;
  Text words;  ///< Each with a space after it.
};

constexpr Text kReserved = "reserved";
constexpr Text kFunctionNames = "reserved (can be function or type name)";
constexpr Text kColumnNames = "unreserved (cannot be function or type name)";

/// The words that quote_ident quotes. Tools ask in order to do the same.
constexpr KeywordClass kKeywords[] = {
    {'R', kReserved, true,
     "all analyse analyze and any asc asymmetric both case cast check collate column constraint current_catalog "
     "current_date current_role current_time current_timestamp current_user default deferrable desc distinct do else "
     "end false foreign in initially lateral leading localtime localtimestamp not null only or placing primary "
     "references select session_user some symmetric table then trailing true unique user using variadic when "},
    {'R', kReserved, false,
     "array as create except fetch for from grant group having intersect into limit offset on order returning to "
     "union where window with "},
    {'T', kFunctionNames, true,
     "authorization binary collation concurrently cross current_schema freeze full ilike inner is join left like "
     "natural outer right similar tablesample verbose "},
    {'T', kFunctionNames, false, "isnull notnull overlaps "},
    {'C', kColumnNames, true,
     "between bigint bit boolean coalesce dec decimal exists extract float greatest grouping inout int integer "
     "interval least national nchar none normalize nullif numeric out overlay position real row setof smallint "
     "substring time timestamp treat trim values varchar xmlattributes xmlconcat xmlelement xmlexists xmlforest "
     "xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable "},
    {'C', kColumnNames, false, "char character precision "},
};

Generator<Text, functions::Char, bool, Text, Text> keywords() {
  return [kind = std::begin(kKeywords),
          start = size_t{0}](CallContext& /*context*/) mutable -> NextRow<Text, functions::Char, bool, Text, Text> {
    if (start == kind->words.size()) {
      if (kind + 1 == std::end(kKeywords)) return std::nullopt;
      ++kind;
      start = 0;
    }
    const Text word = kind->words.substr(start, kind->words.find(' ', start) - start);
    start += word.size() + 1;
    return std::tuple(word, functions::Char::of(kind->code), kind->bare_label, kind->description,
                      Text(kind->bare_label ? "can be bare label" : "requires AS"));
  };
}

}  // namespace

void add_helper_functions(Registry& registry) {
  registry.add_set_function<expand_array>("_pg_expandarray", {"x", "n"});
  registry.add_set_function<split_options>("pg_options_to_table", {"option_name", "option_value"});
  registry.add_set_function<keywords>("pg_get_keywords", {"word", "catcode", "barelabel", "catdesc", "baredesc"});
}

}  // namespace freshet::introspection
