#include "formats/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/ascii.h"
#include "formats/byte_masks.h"
#include "functions/text/quoting.h"

namespace freshet {
namespace {

using namespace std::string_view_literals;

constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
    {"\xff\xfe\0\0"sv, "The data is in UTF-32. Convert it with: iconv -f UTF-32 -t UTF-8"},
    {"\0\0\xfe\xff"sv, "The data is in UTF-32. Convert it with: iconv -f UTF-32 -t UTF-8"},
    {"\xff\xfe", "The data is in UTF-16. Convert it with: iconv -f UTF-16 -t UTF-8"},
    {"\xfe\xff", "The data is in UTF-16. Convert it with: iconv -f UTF-16 -t UTF-8"},
    {"\x1f\x8b", "The data is compressed with gzip. In psql, use: \\copy ... FROM PROGRAM 'gzip -dc FILE'"},
    {"\x28\xb5\x2f\xfd", "The data is compressed with zstd. In psql, use: \\copy ... FROM PROGRAM 'zstd -dc FILE'"},
    {"PK\x03\x04", "The data is a ZIP archive or an Excel workbook. Unpack it, or save it as CSV in UTF-8."},
    {"PAR1", "The data is a Parquet file. Convert it to CSV."},
};

struct Separator {
  char byte;
  std::string_view name;
  std::string_view literal;
};

constexpr Separator kSeparators[] = {
    {',', "commas", "','"}, {';', "semicolons", "';'"}, {'\t', "tabs", R"(E'\t')"}, {'|', "vertical bars", "'|'"}};

size_t count_unquoted(std::string_view record, char byte, char quote) {
  size_t count = 0;
  bool inside = false;
  for (const char next : record) {
    inside ^= next == quote;
    count += !inside && next == byte ? 1 : 0;
  }
  return count;
}

bool names_a_column(std::string_view record, const Schema& fields, const CopyFormat& format) {
  std::string_view name = record.substr(0, record.find(format.delimiter));
  if (name.size() >= 2 && name.front() == format.quote) name = name.substr(1, name.size() - 2);
  return std::ranges::any_of(fields, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
}

std::string separator_hint(std::string_view record, size_t found, size_t wanted, const CopyFormat& format) {
  for (const Separator& separator : kSeparators) {
    const size_t pieces = count_unquoted(record, separator.byte, format.quote) + 1;
    if (separator.byte == format.delimiter || pieces == 1 || (pieces != wanted && found > 1)) continue;
    const bool needs_csv = format.kind == CopyFormat::Kind::Text && separator.byte != '\t';
    return fmt::format("The fields seem to be separated by {}. Use WITH ({}DELIMITER {}).", separator.name,
                       needs_csv ? "FORMAT csv, " : "", separator.literal);
  }
  return "";
}

/// What a line is that was never meant as a row or as names.
std::string stranger_hint(std::string_view record, bool first_line) {
  if (first_line && record.size() == 5 && record.starts_with("sep=")) {
    return "The first line is a spreadsheet's note of the separator. Remove it, and give the DELIMITER option.";
  }
  if (record.starts_with(kByteOrderMark)) return "The line starts with a byte order mark, as where files were joined.";
  return "";
}

}  // namespace

std::string encoding_hint(std::string_view opening, std::string_view record, size_t offset) {
  for (const auto& [signature, hint] : kSignatures) {
    if (opening.starts_with(signature)) return std::string(hint);
  }
  if (record[offset] != '\0') {
    return "The data is not in UTF-8. If it is in Latin-1 or Windows-1252, convert it with: "
           "iconv -f WINDOWS-1252 -t UTF-8";
  }
  if (opening.size() >= 4 && (opening[0] == '\0') != (opening[1] == '\0') &&
      (opening[0] == '\0' ? opening[2] : opening[3]) == '\0') {
    return fmt::format("The data seems to be in UTF-16. Convert it with: iconv -f UTF-16{} -t UTF-8",
                       opening[0] == '\0' ? "BE" : "LE");
  }
  return "Text cannot hold a zero byte.";
}

std::string record_hint(std::string_view record, size_t found, bool first_line, const Schema& fields,
                        const CopyFormat& format) {
  if (std::string hint = stranger_hint(record, first_line); !hint.empty()) return hint;
  if (record.find_first_not_of(format.delimiter) == std::string_view::npos) {
    return "The line is an empty row. Remove it.";
  }
  if (found != fields.size()) {
    if (std::string hint = separator_hint(record, found, fields.size(), format); !hint.empty()) return hint;
    return fmt::format("The line has {} field{}, and COPY expects {}.", found, found == 1 ? "" : "s", fields.size());
  }
  if (first_line && format.header != CopyFormat::Header::None) return "";
  if (!names_a_column(record, fields, format)) return "";
  return first_line ? "The first line seems to hold column names. Use WITH (HEADER)."
                    : "The line seems to hold column names. Only the first line can be a header.";
}

std::string header_hint(std::string_view line, const CopyFormat& format) {
  if (std::string hint = stranger_hint(line, true); !hint.empty()) return hint;
  if (line.starts_with('{') || line.starts_with('[')) return "The data seems to be JSON.";
  const size_t found = count_unquoted(line, format.delimiter, format.quote) + 1;
  if (std::string hint = separator_hint(line, found, 0, format); !hint.empty()) return hint;
  return "The first line must hold the columns' names.";
}

std::string order_hint(std::span<const std::string_view> names, const Schema& fields) {
  const auto same = [](std::string_view name, const Field& field) { return equal_ignoring_case(name, field.name); };
  if (names.size() != fields.size() || std::ranges::equal(names, fields, same)) return "";
  std::vector<bool> named(fields.size());
  std::string list;
  for (const std::string_view name : names) {
    const auto field = std::ranges::find_if(fields, [&](const Field& candidate) { return same(name, candidate); });
    if (field == fields.end() || named[field - fields.begin()]) return "";
    named[field - fields.begin()] = true;
    list += (list.empty() ? "" : ", ") + functions::quote_identifier(field->name);
  }
  return fmt::format("List the columns after the relation's name, in the file's order: ({}).", list);
}

std::string value_hint(std::string_view text, Type type, const CopyFormat& format) {
  if (type.layout() == Layout::String) return "";
  for (const std::string_view null : {"", "NULL", "NA", "N/A", "None", "\\N"}) {
    if (!equal_ignoring_case(text, null)) continue;
    if (text != format.null) return fmt::format("If this stands for NULL, use WITH (NULL '{}').", text);
    return "A quoted value is not NULL unless its column is listed in FORCE_NULL.";
  }
  if (format.kind == CopyFormat::Kind::Text && text.starts_with('"')) {
    return "The value is in quotes. Use WITH (FORMAT csv).";
  }
  if (text.find(',') != std::string_view::npos && text.find_first_not_of("0123456789+-,. ") == std::string_view::npos) {
    return "Numbers take a decimal point and no thousands separators.";
  }
  const bool has_date = type.id == TypeId::Date || is_timestamp(type.id);
  if (has_date && text.find_first_of("/.-") <= 2) {
    return "Dates are read with the year or the month first. Load others as text, and convert them with to_date.";
  }
  return "";
}

}  // namespace freshet
