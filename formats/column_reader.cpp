#include "formats/column_reader.h"

#include "formats/fast_parse.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

/// For the types that have no fast path.
struct NoFastPath {
  using Datum = char;

  bool operator()(const char*, size_t, char*) const { return false; }
};

bool store_null(const ColumnReader& reader, size_t row) {
  reader.column.nulls[row] = 1;
  return reader.nullable;
}

[[gnu::noinline]] bool parse(const ColumnReader& reader, std::string_view text, size_t row) {
  CallContext context{.arena = &reader.arena};
  const Column& column = reader.column;
  return parse_datum(context, column.type, text, column.as<char>() + row * column.type.width()) == Outcome::Value;
}

/// Reads any field.
[[gnu::noinline]] bool read_field(const ColumnReader& reader, std::string_view raw, size_t row) {
  try {
    const std::optional<std::string_view> text = field_text(raw, reader.format, reader.null_rule, reader.arena);
    return text ? parse(reader, *text, row) : store_null(reader, row);
  } catch (const Error&) {
    return false;
  }
}

/// With `kPlain`, no field has a quote, an escape or the CR of a CRLF.
template <bool kPlain, class Fast>
size_t read_rows(const ColumnReader& reader, Fast fast, const uint32_t* first_fields, size_t row, size_t end_row) {
  const RecordIndex& index = reader.index;
  const char* const text = index.text().data();
  const size_t text_size = index.text().size();
  const uint32_t* const starts = index.field_starts() + reader.position;
  auto* const values = reader.column.as<typename Fast::Datum>();
  const std::string_view null = reader.format.null;
  const bool strips_quotes = reader.format.kind == CopyFormat::Kind::Csv && !reader.null_rule.force_null;
  const char quote = reader.format.quote;

  for (; row < end_row; ++row) {
    size_t begin = starts[first_fields[row]];
    size_t end = starts[first_fields[row] + 1] - 1;
    if (!kPlain && reader.last) end = index.without_cr(end);
    const std::string_view raw(text + begin, end - begin);

    if (raw == null && !reader.null_rule.force_not_null) [[unlikely]] {
      if (!store_null(reader, row)) break;
      continue;
    }
    if (!kPlain && !index.is_plain(begin, end)) {
      if (!strips_quotes || raw.front() != quote || raw.back() != quote || !index.is_plain(++begin, --end)) {
        if (!read_field(reader, raw, row)) break;
        continue;
      }
    }
    if (begin + kFastParseReach <= text_size && fast(text + begin, end - begin, values + row)) [[likely]] {
      continue;
    }
    if (!parse(reader, {text + begin, end - begin}, row)) break;
  }
  return row;
}

}  // namespace

size_t ColumnReader::read(std::span<const uint32_t> first_fields, size_t begin, size_t end) const {
  const auto with = [&](auto fast) {
    const bool plain = !index.has_markup() && !(last && index.has_crlf());
    return plain ? read_rows<true>(*this, fast, first_fields.data(), begin, end)
                 : read_rows<false>(*this, fast, first_fields.data(), begin, end);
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
      return with(FastTimestamp(column.type));
    default:
      return with(NoFastPath());
  }
}

}  // namespace freshet
