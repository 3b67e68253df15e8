#include "formats/diagnosis.h"

#include <fmt/core.h>

#include "common/utf8.h"
#include "formats/field_text.h"
#include "formats/hints.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

constexpr size_t kShownLineBytes = 100;
constexpr size_t kShownValueBytes = 64;

Error bad_format(std::string message) { return {sqlstate::kBadCopyFileFormat, std::move(message)}; }

std::string clipped(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && is_utf8_continuation(text[bytes])) --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

std::string shown(std::string_view text) { return fmt::format(": \"{}\"", clipped(text, kShownLineBytes)); }

Error stray_line_end(char byte, const CopyFormat& format) {
  const std::string_view name = byte == '\r' ? "carriage return" : "newline";
  const bool csv = format.kind == CopyFormat::Kind::Csv;
  const std::string_view remedy = csv ? "quoted CSV field" : byte == '\r' ? R"("\r")" : R"("\n")";
  return bad_format(fmt::format("{} {} found in data", csv ? "unquoted" : "literal", name))
      .with_detail(fmt::format("The first line ends with a {}, so every line must.",
                               byte == '\r' ? "newline" : "carriage return alone"))
      .with_hint(fmt::format("Use {} to represent {}.", remedy, name));
}

/// What is wrong with the bytes of a record, whatever its fields are.
std::optional<CopyFailure> check_bytes(const Diagnosis& block, size_t record) {
  const RecordIndex& index = block.index;
  const bool csv = block.format.kind == CopyFormat::Kind::Csv;
  const bool ended = record < index.records();
  const size_t start = index.record_start(record);
  const std::string_view text = ended ? index.record(record) : index.text().substr(start);
  const std::string quote_hint = fmt::format(
      "A quote ({}) in the record that starts on this line is never closed. A field that contains a quote "
      "must be quoted, with the inner one written as {}{}.",
      block.format.quote, block.format.escape, block.format.quote);

  const size_t stray = index.stray_line_end(start).value_or(index.text().size()) - start;
  if (const std::optional<size_t> invalid = find_invalid_utf8(text.substr(0, stray))) {
    const std::string_view opening = block.starts_data ? index.text() : text;
    // The bytes that it names may include the line's end, but none of the next record.
    const std::string_view line =
        index.text().substr(start, ended ? index.record_start(record + 1) - start : text.size());
    return CopyFailure{invalid_utf8(line, *invalid).with_hint(encoding_hint(opening, text, *invalid)),
                       index.line_at(start + *invalid)};
  }
  if (stray < text.size()) return CopyFailure{stray_line_end(text[stray], block.format), index.line_at(start + stray)};
  if (text.size() > CopySplitter::kMaxRecordBytes) {
    Error error(sqlstate::kProgramLimitExceeded,
                fmt::format("COPY record is longer than the limit of {} MB", CopySplitter::kMaxRecordBytes >> 20));
    if (csv && !ended) error.hint = quote_hint;
    return CopyFailure{std::move(error), index.line_at(start), shown(text)};
  }
  if (ended || text.empty()) return std::nullopt;
  return CopyFailure{csv ? bad_format("unterminated CSV quoted field").with_hint(quote_hint)
                         : bad_format("line ends with a backslash").with_hint(R"(Use "\\" to represent one.)"),
                     index.line_at(start), shown(text.substr(0, text.size() - 1))};
}

/// Names the line on which the record ends, as PostgreSQL does.
CopyFailure failure_in(const Diagnosis& block, size_t record, Error error) {
  const std::string_view text = block.index.record(record);
  if (error.hint.empty()) {
    error.hint = record_hint(text, block.index.field_count(record), block.starts_data && record == 0, block.fields,
                             block.format);
  }
  return {std::move(error), block.index.line_at(block.index.record_start(record + 1) - 1), shown(text)};
}

void match_header(const Diagnosis& block) {
  const size_t count = block.index.field_count(0);
  if (count != block.fields.size()) {
    throw bad_format(
        fmt::format("wrong number of fields in header line: got {}, expected {}", count, block.fields.size()));
  }
  Arena arena;
  for (size_t i = 0; i < count; ++i) {
    const std::optional<std::string_view> name = field_text(block.index.field(0, i), block.format, {}, arena);
    if (name == block.fields[i].name) continue;
    const std::string got = name ? fmt::format("\"{}\"", clipped(*name, kShownLineBytes))
                                 : fmt::format("null value (\"{}\")", block.format.null);
    throw bad_format(fmt::format("column name mismatch in header line field {}: got {}, expected \"{}\"", i + 1, got,
                                 block.fields[i].name));
  }
}

/// Loading by position would put such a file's values into the wrong columns.
void refuse_reordered_header(const Diagnosis& block) {
  if (block.index.field_count(0) != block.fields.size()) return;
  Arena arena;
  std::vector<std::string_view> names;
  try {
    for (size_t i = 0; i < block.fields.size(); ++i) {
      names.push_back(field_text(block.index.field(0, i), block.format, {}, arena).value_or(""));
    }
  } catch (const Error&) {
    return;  // A header that is only skipped need not be well formed.
  }
  if (std::string hint = order_hint(names, block.fields); !hint.empty()) {
    throw bad_format("the header names the columns in another order").with_hint(std::move(hint));
  }
}

}  // namespace

Error not_null_violation(std::string_view relation, const Schema& fields, const std::vector<Value>& row) {
  std::string values;
  for (size_t i = 0; i < row.size(); ++i) values += (i > 0 ? ", " : "") + clipped(to_text(row[i]), kShownValueBytes);
  for (size_t i = 0; i < row.size(); ++i) {
    if (fields[i].nullable || !row[i].is_null()) continue;
    return Error(sqlstate::kNotNullViolation,
                 fmt::format(R"(null value in column "{}" of relation "{}" violates not-null constraint)",
                             fields[i].name, relation))
        .with_detail(fmt::format("Failing row contains ({}).", values))
        .about({.table = std::string(relation), .column = fields[i].name});
  }
  return {sqlstate::kInternalError, "a COPY record was refused for no known reason"};
}

std::optional<CopyFailure> Diagnosis::of_header() const {
  if (auto failure = check_bytes(*this, 0); failure || index.records() == 0) return failure;
  try {
    refuse_reordered_header(*this);
    if (format.header == CopyFormat::Header::Match) match_header(*this);
    // Skipping this line would load the names on the next as a row, and skipping both might lose one.
    if (fields.size() > 1 && index.record(0).empty()) {
      throw bad_format("header line is empty").with_hint("Remove the empty lines at the start of the data.");
    }
  } catch (const Error& error) {
    return failure_in(*this, 0, error);
  }
  return std::nullopt;
}

CopyFailure Diagnosis::of_record(size_t record) const {
  if (auto failure = check_bytes(*this, record)) return std::move(*failure);

  Arena arena;
  std::vector<std::optional<std::string_view>> texts;
  try {
    for (size_t i = 0; i < std::min(index.field_count(record), fields.size()); ++i) {
      texts.push_back(field_text(index.field(record, i), format, NullRule::of(format, i), arena));
    }
  } catch (const Error& error) {
    return failure_in(*this, record, error);
  }
  if (index.field_count(record) > fields.size()) {
    return failure_in(*this, record, bad_format("extra data after last expected column"));
  }

  std::vector<Value> row;
  for (const std::optional<std::string_view>& text : texts) {
    const Field& field = fields[row.size()];
    try {
      row.push_back(text ? parse_value(field.type, *text, time_zone) : Value(field.type));
    } catch (const Error& error) {
      CopyFailure failure = failure_in(*this, record, error);
      if (failure.error.hint.empty()) failure.error.hint = value_hint(text.value_or(""), field.type, format);
      failure.detail = ", column " + field.name + shown(text.value_or(""));
      return failure;
    }
  }
  if (row.size() < fields.size()) {
    return failure_in(*this, record,
                      bad_format(fmt::format("missing data for column \"{}\"", fields[row.size()].name)));
  }
  return failure_in(*this, record, not_null_violation(relation, fields, row));
}

}  // namespace freshet
