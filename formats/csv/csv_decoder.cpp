#include <fmt/core.h>

#include "formats/byte_masks.h"
#include "formats/csv/csv_format.h"
#include "formats/csv/named_decoder.h"
#include "formats/decoding.h"

namespace freshet {
namespace {

bool leaves_quote_open(std::string_view text, const CopyFormat& format) {
  if (text.find(format.quote) == std::string_view::npos) return false;
  bool inside = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == format.quote) {
      inside = !inside;
    } else if (inside && text[at] == format.escape) {
      ++at;
    }
  }
  return inside;
}

/// What would spill over into the next record, or lose this one without a word.
std::optional<std::string> flaw_of(std::string_view record, size_t columns, const CopyFormat& format) {
  if (record.size() > CopySplitter::kMaxRecordBytes) {
    return fmt::format("CSV record is longer than the limit of {} MB", CopySplitter::kMaxRecordBytes >> 20);
  }
  if (record.empty() && columns > 1) return "the record is empty";
  if (leaves_quote_open(record, format)) return "unterminated CSV quoted field";
  return std::nullopt;
}

/// Records with no header are joined into one block, so that COPY's loops run over many rows at a time.
class CsvDecoder final : public RecordDecoder {
 public:
  CsvDecoder(const RecordSpec& spec, const CopyFormat& format)
      : columns_(spec.fields.size()), format_(format), decoder_(spec.name, all_nullable(spec.fields), format) {}

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    size_t room = 0;
    for (const std::string_view record : records) room += record.size() + 1;
    char* const text = arena.allocate(room);
    char* end = text;
    DecodedRecords decoded;
    std::vector<const char*> ends;
    for (uint32_t i = 0; i < records.size(); ++i) {
      const std::string_view record = without_byte_order_mark(records[i]);
      if (std::optional<std::string> flaw = flaw_of(record, columns_, format_)) {
        decoded.rejected.push_back({i, std::move(*flaw)});
      } else {
        end = std::ranges::copy(record, end).out;
        if (!record.ends_with('\n')) *end++ = '\n';
      }
      ends.push_back(end);
    }

    const DecodedBlock block = decoder_.decode({text, end}, false, arena);
    std::vector<bool> refused(records.size());
    for (const CopyFailure& failure : block.skipped) {
      const auto record = static_cast<uint32_t>(std::ranges::upper_bound(ends, failure.record.data()) - ends.begin());
      if (!refused[record]) decoded.rejected.push_back({record, failure.reason()});
      refused[record] = true;
    }
    std::ranges::sort(decoded.rejected, {}, &Rejection::index);
    std::vector<uint32_t> kept;
    for (uint32_t row = 0, record = 0; row < block.rows.size; ++row) {
      while (ends[record] <= block.origins[row].record.data()) ++record;
      if (refused[record]) continue;
      kept.push_back(row);
      decoded.record_of.push_back(record);
    }
    decoded.rows = kept.size() < block.rows.size ? block.rows.pick_rows(kept, arena) : block.rows;
    return decoded;
  }

 private:
  size_t columns_;
  CopyFormat format_;
  CopyDecoder decoder_;
};

/// Each record is a small file of its own.
class HeadedCsvDecoder final : public RecordDecoder {
 public:
  HeadedCsvDecoder(const RecordSpec& spec, const CopyFormat& format)
      : fields_(all_nullable(spec.fields)), format_(format), decoder_(spec.name, fields_, format) {}

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    DecodedRecords decoded;
    std::vector<Batch> parts;
    for (uint32_t i = 0; i < records.size(); ++i) {
      if (std::optional<std::string> flaw = flaw_of(records[i], fields_.size(), format_)) {
        decoded.rejected.push_back({i, std::move(*flaw)});
        continue;
      }
      const std::string_view text = with_line_end(records[i], arena);
      decoder_.read_header(text);
      DecodedBlock block = decoder_.decode(text, true, arena);
      if (block.failure) {
        decoded.rejected.push_back({i, fmt::format("line {}: {}", block.failure->line, block.failure->reason())});
      } else if (block.rows.size > 0) {
        decoded.record_of.insert(decoded.record_of.end(), block.rows.size, i);
        parts.push_back(std::move(block.rows));
      }
    }
    decoded.rows = concatenate(with_missing_flags(fields_, format_.defaulted.size()), parts, arena);
    return decoded;
  }

 private:
  static std::string_view with_line_end(std::string_view record, Arena& arena) {
    const char line_end =
        record.find('\n') == std::string_view::npos && record.find('\r') != std::string_view::npos ? '\r' : '\n';
    if (record.ends_with(line_end)) return record;
    char* const text = arena.allocate(record.size() + 1);
    *std::ranges::copy(record, text).out = line_end;
    return {text, record.size() + 1};
  }

  Schema fields_;
  CopyFormat format_;
  NamedCopyDecoder decoder_;
};

}  // namespace

std::unique_ptr<RecordDecoder> open_csv_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  if (!spec.paths.empty()) throw unsupported("a path in CSV", "CSV has no nested fields. Leave the option out.");
  CopyFormat format = take_csv_options(options);
  if (options.take_boolean("header").value_or(false)) {
    format.header = CopyFormat::Header::Names;
    format.defaulted = spec.defaulted;
    return std::make_unique<HeadedCsvDecoder>(spec, format);
  }
  format.skips_bad_rows = true;
  return std::make_unique<CsvDecoder>(spec, format);
}

}  // namespace freshet
