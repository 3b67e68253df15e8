#include "formats/copy_decoder.h"

#include <algorithm>
#include <limits>

#include "common/utf8.h"
#include "formats/byte_masks.h"
#include "formats/column_reader.h"
#include "formats/diagnosis.h"
#include "formats/record_index.h"

namespace freshet {
namespace {

/// Columns are read over this many rows in turn, whose bytes then stay in the first-level cache.
constexpr size_t kTileRows = 256;

std::string_view text_of(const CopyBlock& block) {
  const std::string_view text = block.bytes;
  return block.first && text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

/// The records that hold rows, up to the first whose shape or encoding is wrong.
struct RowList {
  std::vector<uint32_t> first_fields;
  size_t stop = 0;  ///< That record, or the number of records.
};

RowList list_rows(const RecordIndex& index, size_t columns, bool has_header) {
  const std::optional<size_t> invalid = index.is_ascii() ? std::nullopt : find_invalid_utf8(index.text());
  const size_t size = index.text().size();
  const size_t sound_bytes = std::min(invalid.value_or(size), index.stray_line_end().value_or(size));
  const bool may_be_unsound = sound_bytes < size || size > CopySplitter::kMaxRecordBytes;

  std::vector<uint32_t> first_fields(index.records());
  size_t rows = 0;
  size_t record = std::min<size_t>(has_header ? 1 : 0, index.records());
  for (; record < index.records(); ++record) {
    if (may_be_unsound &&
        (index.record_start(record + 1) > sound_bytes || index.record(record).size() > CopySplitter::kMaxRecordBytes)) {
      break;
    }
    if (index.field_count(record) != columns) [[unlikely]] {
      if (!index.record(record).empty()) break;
      if (columns > 0) continue;
    }
    first_fields[rows++] = index.first_field(record);
  }
  first_fields.resize(rows);
  return {std::move(first_fields), record};
}

size_t record_of_field(const RecordIndex& index, uint32_t first_field) {
  size_t record = 0;
  while (index.first_field(record) < first_field) ++record;
  return record;
}

}  // namespace

CopyDecoder::CopyDecoder(std::string relation, Schema fields, CopyFormat format, std::string time_zone)
    : relation_(std::move(relation)),
      fields_(std::move(fields)),
      format_(std::move(format)),
      time_zone_(std::move(time_zone)) {}

DecodedBlock CopyDecoder::decode(const CopyBlock& block, Arena& arena) const {
  if (block.bytes.size() >= std::numeric_limits<uint32_t>::max()) {
    throw Error(sqlstate::kProgramLimitExceeded, "COPY data came in a piece of 4 GB or more");
  }
  const RecordIndex index(text_of(block), format_);
  const Diagnosis diagnosis{relation_, fields_, format_, index, block.first, time_zone_};
  const bool has_header = block.first && format_.header != CopyFormat::Header::None;
  if (has_header) {
    if (auto failure = diagnosis.of_header()) return {Batch::allocate(fields_, 0, arena), 0, std::move(failure)};
  }

  const RowList list = list_rows(index, fields_.size(), has_header);
  DecodedBlock decoded{Batch::allocate(fields_, list.first_fields.size(), arena), index.lines()};
  std::vector<ColumnReader> readers;
  readers.reserve(fields_.size());
  for (uint32_t i = 0; i < fields_.size(); ++i) {
    readers.push_back({index, format_, arena, decoded.rows.columns[i], i, i + 1 == fields_.size(), fields_[i].nullable,
                       NullRule::of(format_, i), time_zone_});
  }

  size_t& rows = decoded.rows.size;
  for (size_t begin = 0; begin < rows; begin += kTileRows) {
    for (const ColumnReader& reader : readers) {
      const size_t end = std::min(begin + kTileRows, rows);
      if (const size_t reached = reader.read(list.first_fields, begin, end); reached < end) rows = reached;
    }
  }

  const size_t stop = rows < list.first_fields.size() ? record_of_field(index, list.first_fields[rows]) : list.stop;
  if (index.record_start(stop) < index.text().size()) decoded.failure = diagnosis.of_record(stop);
  return decoded;
}

uint64_t CopyDecoder::line_of_row(const CopyBlock& block, size_t row) const {
  const RecordIndex index(text_of(block), format_);
  const RowList list = list_rows(index, fields_.size(), block.first && format_.header != CopyFormat::Header::None);
  return index.line_at(index.record_start(record_of_field(index, list.first_fields.at(row)) + 1) - 1);
}

}  // namespace freshet
