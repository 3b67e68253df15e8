#include "formats/json/json_reader.h"

#include <fmt/core.h>

#include "formats/byte_masks.h"
#include "formats/decoding.h"
#include "formats/json/json_column.h"

namespace freshet {
namespace {

constexpr size_t kTileRecords = 256;
constexpr size_t kTileBytes = size_t{24} << 10;

std::vector<std::vector<std::string>> paths_of(const JsonLayout& layout) {
  std::vector<std::vector<std::string>> paths = layout.paths;
  for (size_t i = paths.size(); i < layout.fields.size(); ++i) paths.push_back({layout.fields[i].name});
  return paths;
}

Error too_large(std::string_view limit) {
  return Error(sqlstate::kProgramLimitExceeded, fmt::format("JSON record is over the limit of {}", limit)).at(0);
}

Batch enlarged(const Batch& rows, size_t filled, const Schema& schema, size_t capacity, Arena& arena) {
  Batch larger = Batch::allocate(schema, capacity, arena);
  for (size_t i = 0; i < schema.size(); ++i) {
    std::memcpy(larger.columns[i].values, rows.columns[i].values, filled * schema[i].type.width());
    std::memcpy(larger.columns[i].nulls, rows.columns[i].nulls, filled);
  }
  return larger;
}

}  // namespace

/// Until the end, the batch's size is its capacity, and it has the rows of records with a bad value.
struct JsonReader::Reading : JsonRows {
  std::span<const std::string_view> records;
  Arena& arena;
  std::vector<bool> refused = std::vector<bool>(records.size());

  void refuse(size_t record, Error error, std::string column = "", std::string_view value = "") {
    if (refused[record]) return;
    refused[record] = true;
    faults.push_back({static_cast<uint32_t>(record), std::move(error), std::move(column), value});
  }

  void drop_refused_rows() {
    std::ranges::sort(faults, {}, &JsonFault::record);
    std::vector<uint32_t> kept;
    for (uint32_t row = 0; row < rows.size; ++row) {
      if (!refused[record_of[row]]) kept.push_back(row);
    }
    if (kept.size() < rows.size) rows = rows.pick_rows(kept, arena);
    std::erase_if(record_of, [&](uint32_t record) { return refused[record]; });
  }
};

JsonReader::JsonReader(JsonLayout layout)
    : layout_(std::move(layout)),
      output_(with_missing_flags(layout_.fields, layout_.defaulted.size())),
      finder_(paths_of(layout_), layout_.needs_match) {}

JsonRows JsonReader::read(std::span<const std::string_view> records, Arena& arena) {
  Reading reading{{Batch::allocate(output_, records.size(), arena)}, records, arena};
  reading.record_of.reserve(records.size());
  for (size_t first = 0, end = 0; first < records.size(); first = end) {
    size_t bytes = records[end++].size();
    while (end < records.size() && end - first < kTileRecords && bytes + records[end].size() <= kTileBytes) {
      bytes += records[end++].size();
    }
    if (bytes > kMaxRecordBytes) {
      reading.refuse(first, too_large(fmt::format("{} MB", kMaxRecordBytes >> 20)));
    } else {
      read_tile(reading, first, end - first);
    }
  }
  reading.rows.size = reading.record_of.size();
  if (!reading.faults.empty()) reading.drop_refused_rows();
  return {std::move(reading.rows), std::move(reading.record_of), std::move(reading.faults)};
}

void JsonReader::read_tile(Reading& reading, size_t first, size_t count) {
  if (!tokens_.index(place(reading.records.subspan(first, count), reading.arena))) {
    if (count == 1) return reading.refuse(first, JsonTokens::flaw_of(reading.records[first]));
    read_tile(reading, first, count / 2);
    return read_tile(reading, first + count / 2, count - count / 2);
  }
  const size_t first_row = reading.record_of.size();
  slots_.assign(count * finder_.slots(), 0);
  used_slots_ = 0;
  Token token = 0;
  for (size_t i = 0; i < count; ++i, ++token) {
    const size_t rows = reading.record_of.size();
    const size_t slots = used_slots_;
    try {
      find_rows(reading, first + i, token, placed_[i]);
    } catch (Error& error) {
      error.position =
          std::clamp<size_t>(error.position.value_or(0), placed_[i].begin, placed_[i].end) - placed_[i].begin;
      reading.refuse(first + i, std::move(error));
      reading.record_of.resize(rows);
      std::fill(slots_.data() + slots, slots_.data() + used_slots_, 0);
      used_slots_ = slots;
      while (tokens_.offset(token) < placed_[i].end) ++token;
    }
  }
  convert(reading, first, first_row);
}

/// The copy stays in the arena, since long text in the rows points into it.
std::string_view JsonReader::place(std::span<const std::string_view> records, Arena& arena) {
  constexpr std::string_view kSeparator = JsonTokens::kSeparator;
  size_t size = 0;
  placed_.resize(records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    placed_[i] = {static_cast<uint32_t>(size), static_cast<uint32_t>(size + records[i].size())};
    size = placed_[i].end + kSeparator.size();
  }
  char* const text = arena.allocate(size + JsonTokens::kPadding);
  for (size_t i = 0; i < records.size(); ++i) {
    records[i].copy(text + placed_[i].begin, records[i].size());
    if (records[i].starts_with(kByteOrderMark)) std::memset(text + placed_[i].begin, ' ', kByteOrderMark.size());
    std::ranges::copy(kSeparator, text + placed_[i].end);
  }
  std::memset(text + size, ' ', JsonTokens::kPadding);
  return {text, size};
}

/// Leaves `token` at the separator.
void JsonReader::find_rows(Reading& reading, size_t record, Token& token, Placed placed) {
  const size_t width = finder_.slots();
  const size_t first_slot = used_slots_;
  const auto add_row = [&](Token object) {
    if (tokens_.first(object) != '{') tokens_.fail(object, "an object");
    if (used_slots_ - first_slot > kMaxRecordValues) throw too_large(fmt::format("{} values", kMaxRecordValues));
    used_slots_ += width;
    if (used_slots_ > slots_.size()) slots_.resize(2 * used_slots_);
    reading.record_of.push_back(static_cast<uint32_t>(record));
    return finder_.find(tokens_, object, slots_.data() + used_slots_ - width);
  };
  do {
    token = tokens_.first(token) == '[' ? tokens_.for_each_element(token, add_row) : add_row(token);
  } while (tokens_.offset(token) < placed.end);
}

void JsonReader::convert(Reading& reading, size_t first_record, size_t first_row) {
  const size_t count = reading.record_of.size() - first_row;
  if (count == 0) return;
  if (first_row + count > reading.rows.size) {
    reading.rows = enlarged(reading.rows, first_row, output_, 2 * first_row + count, reading.arena);
  }
  const Batch tile = reading.rows.slice(first_row, count);
  const size_t stride = finder_.slots();
  for (size_t i = 0; i < layout_.fields.size(); ++i) {
    const JsonColumnReader reader{{tokens_, layout_.spellings[i], reading.arena, layout_.time_zone},
                                  tile.columns[i],
                                  &slots_[finder_.slot_of(i)],
                                  stride};
    for (size_t row = 0; row < count;) {
      try {
        reader.read(row, count);
      } catch (Error& error) {
        const uint32_t record = reading.record_of[first_row + row];
        const Token value = reader.slots[row * stride];
        error.position = tokens_.offset(value) - placed_[record - first_record].begin;
        reading.refuse(record, std::move(error), layout_.fields[i].name, tokens_.text(value));
        while (row < count && reading.record_of[first_row + row] == record) ++row;
      }
    }
  }
  for (size_t i = 0; i < layout_.defaulted.size(); ++i) {
    const Token* const slots = &slots_[finder_.slot_of(layout_.defaulted[i])];
    bool* const missing = tile.columns[layout_.fields.size() + i].as<bool>();
    for (size_t row = 0; row < count; ++row) missing[row] = slots[row * stride] == 0;
  }
}

}  // namespace freshet
