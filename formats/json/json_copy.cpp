#include "formats/json/json_copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/utf8.h"

namespace freshet {
namespace {

constexpr size_t kShownCharacters = 100;

/// For positions that never move back.
class LineCounter {
 public:
  explicit LineCounter(const char* start) : counted_(start) {}

  uint64_t line_at(const char* position) {
    lines_ += std::count(std::exchange(counted_, position), position, '\n');
    return lines_ + 1;
  }

 private:
  const char* counted_;
  uint64_t lines_ = 0;
};

/// The record from the start of the line that `offset` is in, as far as that can be shown.
std::string_view shown_line(std::string_view record, size_t offset) {
  const size_t line_end = record.substr(0, offset).rfind('\n');
  std::string_view line = record.substr(line_end == std::string_view::npos ? 0 : line_end + 1);
  line = line.substr(0, line.find_first_of("\r\n"));
  return first_characters(line.substr(0, find_invalid_utf8(line).value_or(line.size())), kShownCharacters);
}

CopyFailure failure_of(JsonFault fault, std::string_view record, LineCounter& lines) {
  // The position is in the data, and a client would take it for one in the statement.
  const size_t offset = std::min(std::exchange(fault.error.position, std::nullopt).value_or(0), record.size() - 1);
  if (fault.error.hint.empty() && record.front() != '{')
    fault.error.hint = "Each row is an object, such as {\"id\": 1}.";
  std::string_view value = fault.value;
  if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
  std::string detail = fault.column.empty() ? fmt::format(": \"{}\"", shown_line(record, offset))
                                            : fmt::format(", column {}: \"{}\"", fault.column, shown_line(value, 0));
  return {std::move(fault.error), lines.line_at(record.data() + offset), std::move(detail), record};
}

}  // namespace

JsonCopyDecoder::JsonCopyDecoder(const Schema& fields, const CopyFormat& format, std::string time_zone)
    : layout_{.fields = fields,
              .spellings = std::vector<JsonSpelling>(fields.size(), {format.timestamp_unit}),
              .defaulted = format.defaulted,
              .time_zone = std::move(time_zone)},
      skips_bad_rows_(format.skips_bad_rows) {}

DecodedBlock JsonCopyDecoder::decode(const JsonBlock& block, bool skips, Arena& arena) const {
  const char* const text = block.bytes.data();
  std::vector<std::string_view> records;
  records.reserve(block.records.size());
  for (const auto [begin, end] : block.records) records.emplace_back(text + begin, text + end);
  JsonRows read = JsonReader(layout_).read(records, arena);

  DecodedBlock decoded{std::move(read.rows), static_cast<uint64_t>(std::ranges::count(block.bytes, '\n'))};
  LineCounter fault_lines(text);
  for (JsonFault& fault : read.faults) {
    const std::string_view record = records[fault.record];
    CopyFailure failure = failure_of(std::move(fault), record, fault_lines);
    if (!skips) {
      decoded.failure = std::move(failure);
      return decoded;
    }
    decoded.skipped.push_back(std::move(failure));
  }
  if (block.flaw) {
    decoded.failure = {*block.flaw, LineCounter(text).line_at(text + block.flaw->position.value_or(0))};
    decoded.failure->error.position.reset();
  }
  if (skips) {
    LineCounter lines(text);
    for (const uint32_t record : read.record_of) {
      decoded.origins.push_back({records[record], lines.line_at(records[record].data())});
    }
  }
  return decoded;
}

uint64_t JsonCopyDecoder::line_of_row(const JsonBlock& block, size_t row) const {
  Arena arena;
  return decode(block, true, arena).origins.at(row).line;
}

}  // namespace freshet
