#include "formats/column_reader.h"

#include "formats/byte_masks.h"
#include "formats/fast_parse.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

/// Reads any field, and says whether it was good.
bool read_field(const ColumnReader& reader, uint32_t first_field, size_t row) {
  const RecordIndex& index = reader.index;
  const Column& column = reader.column;
  const uint32_t* const start = index.field_starts() + first_field + reader.position;
  const size_t end = reader.last ? index.without_cr(start[1] - 1) : start[1] - 1;
  std::optional<std::string_view> text = index.text().substr(start[0], end - start[0]);
  if (*text == reader.format.null || !index.is_plain(start[0], end)) {
    try {
      text = field_text(*text, reader.format, reader.null_rule, reader.arena);
    } catch (const Error&) {
      return false;
    }
  }
  if (!text) {
    column.nulls[row] = 1;
    return reader.nullable;
  }
  CallContext context{.arena = &reader.arena};
  return parse_datum(context, column.type, *text, column.as<char>() + row * column.type.width(), reader.time_zone) ==
         Outcome::Value;
}

/// Reads NULLs and what `fast` takes, bare or in one pair of quotes, and returns the first row that holds anything
/// else. The loop makes no call, so that its state stays in registers. With `kPlain`, no field has a quote, an escape
/// or the CR of a CRLF.
template <bool kPlain, class Fast>
[[gnu::always_inline]] inline size_t read_common_fields(const ColumnReader& reader, Fast fast,
                                                        const uint32_t* first_fields, size_t row, size_t end_row) {
  const RecordIndex& index = reader.index;
  if (index.text().size() < kFastParseReach) return row;
  const char* const text = index.text().data();
  const size_t last_begin = index.text().size() - kFastParseReach;
  const uint32_t* const starts = index.field_starts() + reader.position;
  auto* const values = reader.column.as<typename Fast::Datum>();
  const std::string_view null = reader.format.null;
  const bool strips_quotes = reader.format.kind == CopyFormat::Kind::Csv && !reader.null_rule.force_null;
  const char quote = reader.format.quote;

  for (; row < end_row; ++row) {
    const uint32_t* const start = starts + first_fields[row];
    size_t begin = start[0];
    size_t end = size_t{start[1]} - 1;
    if (begin >= last_begin) break;
    if (!kPlain && reader.last) end = index.without_cr(end);

    if (end - begin == null.size() &&
        std::ranges::mismatch(null, std::span(text + begin, null.size())).in1 == null.end()) [[unlikely]] {
      if (!reader.nullable || reader.null_rule.force_not_null) break;
      reader.column.nulls[row] = 1;
      continue;
    }
    if (!kPlain && !index.is_plain(begin, end)) {
      if (!strips_quotes || text[begin++] != quote || text[--end] != quote || !index.is_plain(begin, end)) break;
    }
    if (!fast(text + begin, end - begin, values + row)) break;
  }
  return row;
}

template <bool kPlain, class Fast>
size_t read_fields(const ColumnReader& reader, Fast fast, const uint32_t* first_fields, size_t row, size_t end_row) {
  for (;; ++row) {
    row = run_vectorized([&]() __attribute__((always_inline)) {
      return read_common_fields<kPlain>(reader, fast, first_fields, row, end_row);
    });
    if (row == end_row || !read_field(reader, first_fields[row], row)) return row;
  }
}

}  // namespace

size_t ColumnReader::read(std::span<const uint32_t> first_fields, size_t begin, size_t end) const {
  const auto with = [&](auto fast) {
    const bool plain = !index.has_markup() && !(last && index.may_have_crlf());
    return plain ? read_fields<true>(*this, fast, first_fields.data(), begin, end)
                 : read_fields<false>(*this, fast, first_fields.data(), begin, end);
  };
  switch (column.type.id) {
    case TypeId::Int16:
      return with(FastInteger<int16_t>());
    case TypeId::Int32:
      return with(FastInteger<int32_t>());
    case TypeId::Int64:
      return with(FastInteger<int64_t>());
    case TypeId::Text:
    case TypeId::Varchar:
      return with(FastText(column.type));
    case TypeId::Date:
      return with(FastDate());
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return with(FastTimestamp(column.type, time_zone == "UTC"));
    default:
      while (begin < end && read_field(*this, first_fields[begin], begin)) ++begin;
      return begin;
  }
}

}  // namespace freshet
