#include "formats/copy_decoder.h"

#include <algorithm>
#include <limits>

#include "common/utf8.h"
#include "formats/byte_masks.h"
#include "formats/column_reader.h"
#include "formats/decoding.h"
#include "formats/diagnosis.h"
#include "formats/record_index.h"

namespace freshet {
namespace {

constexpr size_t kTileRows = ColumnReader::kTileRows;

/// The records that hold rows: those of the right shape and encoding, up to the first other unless those are skipped.
struct RowList {
  std::vector<uint32_t> first_fields;
  std::vector<uint32_t> bad_records;
};

bool has_sound_bytes(const RecordIndex& index, size_t record) {
  const size_t end = index.record_start(record + 1);
  const std::string_view text = index.record(record);
  return index.stray_line_end(index.record_start(record)).value_or(end) >= end &&
         text.size() <= CopySplitter::kMaxRecordBytes && !find_invalid_utf8(text);
}

/// What a spreadsheet saves for a row with nothing in it.
bool is_blank(std::string_view record, char delimiter) {
  return std::ranges::all_of(record, [&](char byte) { return byte == delimiter || byte == ' '; });
}

RowList list_rows(const RecordIndex& index, size_t columns, bool starts_data, const CopyFormat& format) {
  const bool has_header = starts_data && format.header != CopyFormat::Header::None;
  const bool drops_blanks =
      format.header == CopyFormat::Header::Names && format.kind == CopyFormat::Kind::Csv && columns > 1;
  const bool may_be_unsound = (!index.is_ascii() && find_invalid_utf8(index.text())) || index.stray_line_end() ||
                              index.text().size() > CopySplitter::kMaxRecordBytes;
  RowList list{std::vector<uint32_t>(index.records())};
  size_t rows = 0;
  for (size_t record = has_header ? 1 : 0; record < index.records(); ++record) {
    if (drops_blanks && is_blank(index.record(record), format.delimiter)) continue;
    if (index.field_count(record) != columns || (may_be_unsound && !has_sound_bytes(index, record))) [[unlikely]] {
      if (!index.record(record).empty()) {
        list.bad_records.push_back(record);
        if (format.skips_bad_rows) continue;
        break;
      }
      if (columns > 0) continue;
    }
    list.first_fields[rows++] = index.first_field(record);
  }
  list.first_fields.resize(rows);
  return list;
}

uint32_t record_of_field(const RecordIndex& index, uint32_t first_field) {
  return std::ranges::lower_bound(index.first_fields(), first_field) - index.first_fields().begin();
}

RowOrigin origin_of(const RecordIndex& index, size_t record) {
  return {index.record(record), index.line_at(index.record_start(record + 1) - 1)};
}

/// Returns the rows with a bad value, ascending. Unless it `skips` them, rows after the first may be left unread.
std::vector<uint32_t> read_columns(std::span<const ColumnReader> readers, const RowList& list, bool skips) {
  std::vector<uint32_t> bad_rows;
  for (size_t begin = 0; begin < list.first_fields.size() && (skips || bad_rows.empty()); begin += kTileRows) {
    const size_t end = std::min(begin + kTileRows, list.first_fields.size());
    for (const ColumnReader& reader : readers) {
      for (size_t row = begin; (row = reader.read(list.first_fields, row, end)) < end; ++row) bad_rows.push_back(row);
    }
  }
  std::ranges::sort(bad_rows);
  bad_rows.erase(std::ranges::unique(bad_rows).begin(), bad_rows.end());
  return bad_rows;
}

/// Takes the bad records out of `decoded`, and says what was wrong with each.
void skip_bad_records(const Diagnosis& diagnosis, const RowList& list, DecodedBlock& decoded, Arena& arena) {
  const RecordIndex& index = diagnosis.index;
  for (const uint32_t record : list.bad_records) {
    decoded.skipped.push_back(diagnosis.of_record(record));
    decoded.skipped.back().record = index.record(record);
  }
  std::vector<uint32_t> kept;
  for (uint32_t row = 0, record = 0; row < decoded.rows.size; ++row) {
    while (index.first_field(record) < list.first_fields[row]) ++record;
    if (std::ranges::binary_search(list.bad_records, record)) continue;
    kept.push_back(row);
    decoded.origins.push_back(origin_of(index, record));
  }
  if (kept.size() < decoded.rows.size) decoded.rows = decoded.rows.pick_rows(kept, arena);
}

}  // namespace

std::string CopyFailure::reason() const {
  // A dead letter has the record beside its reason, so only the column's name is taken from the detail.
  return reason_of(error, detail.starts_with(", ") ? detail.substr(2, detail.find(": \"") - 2) : "");
}

CopyDecoder::CopyDecoder(std::string relation, Schema fields, CopyFormat format, std::string time_zone)
    : relation_(std::move(relation)),
      fields_(std::move(fields)),
      format_(std::move(format)),
      time_zone_(std::move(time_zone)) {}

DecodedBlock CopyDecoder::decode(std::string_view bytes, bool first, Arena& arena) const {
  if (bytes.size() >= std::numeric_limits<uint32_t>::max()) {
    throw Error(sqlstate::kProgramLimitExceeded, "COPY data came in a piece of 4 GB or more");
  }
  const RecordIndex index(first ? without_byte_order_mark(bytes) : bytes, format_);
  const Diagnosis diagnosis{relation_, fields_, format_, index, first, time_zone_};
  if (first && format_.header != CopyFormat::Header::None) {
    if (auto failure = diagnosis.of_header()) return {Batch::allocate(fields_, 0, arena), 0, std::move(failure)};
  }

  RowList list = list_rows(index, fields_.size(), first, format_);
  DecodedBlock decoded{Batch::allocate(fields_, list.first_fields.size(), arena), index.lines()};
  std::vector<ColumnReader> readers;
  readers.reserve(fields_.size());
  for (uint32_t i = 0; i < fields_.size(); ++i) {
    readers.push_back({index, format_, arena, decoded.rows.columns[i], i, i + 1 == fields_.size(), fields_[i].nullable,
                       NullRule::of(format_, i), time_zone_});
  }
  const std::vector<uint32_t> bad_rows = read_columns(readers, list, format_.skips_bad_rows);
  for (const uint32_t row : bad_rows) list.bad_records.push_back(record_of_field(index, list.first_fields[row]));
  std::ranges::sort(list.bad_records);

  size_t stop = index.records();
  if (format_.skips_bad_rows) {
    skip_bad_records(diagnosis, list, decoded, arena);
  } else if (!list.bad_records.empty()) {
    stop = list.bad_records.front();
    if (!bad_rows.empty()) decoded.rows.size = bad_rows.front();
  }
  if (index.record_start(stop) < index.text().size()) decoded.failure = diagnosis.of_record(stop);
  return decoded;
}

uint64_t CopyDecoder::line_of_row(const CopyBlock& block, size_t row) const {
  const RecordIndex index(block.first ? without_byte_order_mark(block.bytes) : block.bytes, format_);
  const RowList list = list_rows(index, fields_.size(), block.first, format_);
  return origin_of(index, record_of_field(index, list.first_fields.at(row))).line;
}

}  // namespace freshet
