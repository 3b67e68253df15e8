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

/// Plain fields of one tile, for the readers of fields that are all alike.
class Tile {
 public:
  Tile(const ColumnReader& reader, const uint32_t* first_fields, size_t row, size_t end_row)
      : reader_(reader),
        starts_(reader.index.field_starts() + reader.position),
        first_fields_(first_fields + row),
        row_(row),
        count_(std::min(end_row - row, ColumnReader::kTileRows)) {
    const std::string& null = reader.format.null;
    if (!null.empty() && null.front() >= '0' && null.front() <= '9') count_ = 0;
    while (count_ > 0 && starts_[first_fields_[count_ - 1]] + kFastParseReach > reader.index.text().size()) --count_;
  }

  /// These return the row up to which they have read.
  template <class T>
  size_t read_numbers() const {
    return read(ShortNumbers<T>());
  }

  size_t read_times() const {
    int64_t time = 0;
    if (count_ == 0 || !FastTimestamp(reader_.column.type)(field(0).data(), field(0).size(), &time)) return row_;
    return read(TimesInMinute(reader_.column.type, field(0).data(), time));
  }

 private:
  std::string_view field(size_t i) const {
    const uint32_t* const start = starts_ + first_fields_[i];
    return {reader_.index.text().data() + start[0], start[1] - start[0] - 1};
  }

  template <class Alike>
  size_t read(const Alike& kind) const {
    if (count_ == 0) return row_;
    uint64_t is_hopeless = 0;
    kind.word(field(count_ - 1).data(), field(count_ - 1).size(), is_hopeless);
    if (is_hopeless != 0) return row_;
    return run_vectorized([&]() __attribute__((always_inline)) {
      const Alike alike = kind;
      const char* const text = reader_.index.text().data();
      const uint32_t* const starts = starts_;
      const std::span first_fields(first_fields_, count_);
      std::array<uint64_t, ColumnReader::kTileRows> words;  // NOLINT(*-member-init)
      uint64_t bad = 0;
#pragma clang loop vectorize(disable) unroll_count(2)
      for (size_t i = 0; i < first_fields.size(); ++i) {
        const uint32_t* const start = starts + first_fields[i];
        words[i] = alike.word(text + start[0], start[1] - start[0] - 1, bad);
      }
      auto* const values = reader_.column.as<typename Alike::Datum>() + row_;
      for (size_t i = 0; i < first_fields.size(); ++i) values[i] = alike.value(words[i], bad);
      return bad == 0 ? row_ + count_ : row_;
    });
  }

  const ColumnReader& reader_;
  const uint32_t* starts_;
  const uint32_t* first_fields_;
  size_t row_;
  size_t count_;
};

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
  const bool plain = !index.has_markup() && !(last && index.may_have_crlf());
  const auto with = [&](auto fast) {
    return plain ? read_fields<true>(*this, fast, first_fields.data(), begin, end)
                 : read_fields<false>(*this, fast, first_fields.data(), begin, end);
  };
  switch (column.type.id) {
    case TypeId::Int16:
      return with(FastInteger<int16_t>());
    case TypeId::Int32:
      if (plain) begin = Tile(*this, first_fields.data(), begin, end).read_numbers<int32_t>();
      return with(FastInteger<int32_t>());
    case TypeId::Int64:
      if (plain) begin = Tile(*this, first_fields.data(), begin, end).read_numbers<int64_t>();
      return with(FastInteger<int64_t>());
    case TypeId::Text:
    case TypeId::Varchar:
      return with(FastText(column.type));
    case TypeId::Date:
      return with(FastDate());
    case TypeId::Timestamp:
      if (plain) begin = Tile(*this, first_fields.data(), begin, end).read_times();
      [[fallthrough]];
    case TypeId::TimestampTz:
      return with(FastTimestamp(column.type, time_zone == "UTC"));
    default:
      while (begin < end && read_field(*this, first_fields[begin], begin)) ++begin;
      return begin;
  }
}

}  // namespace freshet
