#include "planner/statements/writes/copy_options.h"

#include <algorithm>
#include <numeric>

#include "common/ascii.h"
#include "planner/binder/context.h"
#include "planner/statements/options.h"

namespace freshet::planner {
namespace {

// As in PostgreSQL, most options that do not go together are 0A000.
Error misplaced(const ast::Option& option, std::string_view place) {
  return error_at(option.name.position, sqlstate::kFeatureNotSupported, "COPY {} available only {}", option.name.text,
                  place);
}

Error refused_in(CopyFormat::Kind kind, const ast::Option& option, sqlstate::Code code) {
  return error_at(option.name.position, code, "cannot specify {} in {} mode", option.name.text,
                  kind == CopyFormat::Kind::Json ? "JSON" : "BINARY");
}

char character_of(const ast::Option& option) {
  const std::string& text = text_of(option);
  if (text.size() == 1) return text[0];
  throw error_at(option.value_position, sqlstate::kFeatureNotSupported, "COPY {} must be a single one-byte character",
                 option.name.text);
}

std::vector<uint32_t> columns_of(const ast::Option& option, const Schema& fields) {
  if (!option.star && option.columns.empty()) {
    throw error_at(option.name.position, sqlstate::kInvalidParameterValue,
                   "argument to option \"{}\" must be a list of column names", option.name.text);
  }
  std::vector<uint32_t> columns(option.star ? fields.size() : 0);
  std::iota(columns.begin(), columns.end(), 0);
  for (const ast::Identifier& name : option.columns) {
    const auto found = std::ranges::find(fields, name.text, &Field::name);
    if (found == fields.end()) {
      throw error_at(name.position, sqlstate::kInvalidColumnReference, "{} column \"{}\" not referenced by COPY",
                     option.name.text, name.text);
    }
    columns.push_back(static_cast<uint32_t>(found - fields.begin()));
  }
  return columns;
}

CopyFormat defaults_for(std::span<const ast::Option> options) {
  const auto option = std::ranges::find(options, "format", [](const ast::Option& o) { return o.name.text; });
  const size_t format = option == options.end() ? 0 : choice_of(*option, {"text", "csv", "binary", "json"});
  if (format >= 2) return {.kind = format == 2 ? CopyFormat::Kind::Binary : CopyFormat::Kind::Json};
  return format == 0 ? CopyFormat{} : CopyFormat{.kind = CopyFormat::Kind::Csv, .delimiter = ',', .null = ""};
}

CopyFormat::Header header_of(const ast::Option& option, bool from) {
  const std::string word = lower_case(option.value.value_or(""));
  if (word != "match" && word != "names") {
    return boolean_of(option) ? CopyFormat::Header::Present : CopyFormat::Header::None;
  }
  if (from) return word == "match" ? CopyFormat::Header::Match : CopyFormat::Header::Names;
  throw error_at(option.value_position, sqlstate::kFeatureNotSupported, "cannot use \"{}\" with HEADER in COPY TO",
                 word);
}

bool skips_bad_rows(const ast::Option& option, CopyFormat::Kind kind, bool from) {
  if (choice_of(option, {"stop", "ignore"}) == 0) return false;
  if (!from) throw misplaced(option, "in COPY FROM");
  if (kind == CopyFormat::Kind::Binary) {
    throw refused_in(kind, option, sqlstate::kFeatureNotSupported).with_hint("Use the format text, csv or json.");
  }
  return true;
}

/// Options that are accepted only with the value that holds anyway. False for any other name.
bool accept_fixed(const ast::Option& option) {
  const std::string& name = option.name.text;
  if (name == "encoding") {
    const std::string encoding = lower_case(text_of(option));
    if (encoding != "utf8" && encoding != "utf-8") throw unsupported_option(option, "Convert the data to UTF-8.");
  } else if (name == "freeze") {
    if (boolean_of(option)) throw unsupported_option(option, "Leave it out.");
  } else {
    return name == "format";
  }
  return true;
}

}  // namespace

CopyFormat bind_copy_options(const ast::Copy& syntax, const Schema& fields) {
  check_distinct(syntax.options);
  CopyFormat format = defaults_for(syntax.options);
  std::optional<char> escape;
  for (const ast::Option& option : syntax.options) {
    const std::string& name = option.name.text;
    const bool forces = name == "force_quote" || name == "force_not_null" || name == "force_null";
    if ((forces || name == "quote" || name == "escape") && format.kind != CopyFormat::Kind::Csv) {
      throw misplaced(option, "in CSV mode");
    }
    if (forces && syntax.from == (name == "force_quote"))
      throw misplaced(option, syntax.from ? "in COPY TO" : "in COPY FROM");
    const bool delimited = format.kind == CopyFormat::Kind::Text || format.kind == CopyFormat::Kind::Csv;
    if (!delimited && (name == "delimiter" || name == "null"))
      throw refused_in(format.kind, option, sqlstate::kSyntaxError);

    if (name == "header") {
      format.header = header_of(option, syntax.from);
      if (!delimited && format.header != CopyFormat::Header::None)
        throw refused_in(format.kind, option, sqlstate::kFeatureNotSupported);
    } else if (name == "on_error") {
      format.skips_bad_rows = skips_bad_rows(option, format.kind, syntax.from);
    } else if (name == "timestamp_unit") {
      if (format.kind != CopyFormat::Kind::Json || !syntax.from) throw misplaced(option, "in COPY FROM in JSON mode");
      format.timestamp_unit = parse_time_unit(name, lower_case(text_of(option)));
    } else if (name == "delimiter") {
      format.delimiter = character_of(option);
    } else if (name == "null") {
      format.null = text_of(option);
    } else if (name == "quote") {
      format.quote = character_of(option);
    } else if (name == "escape") {
      escape = character_of(option);
    } else if (forces) {
      (name == "force_quote"  ? format.force_quote
       : name == "force_null" ? format.force_null
                              : format.force_not_null) = columns_of(option, fields);
    } else if (!accept_fixed(option)) {
      throw error_at(option.name.position, sqlstate::kSyntaxError, "option \"{}\" not recognized", name);
    }
  }
  format.escape = escape.value_or(format.quote);
  format.check_characters();
  return format;
}

}  // namespace freshet::planner
