// A size is read from the end: one byte, or if that is kLongSize the eight before it.

#include "executor/operators/partitions/sorted_row.h"

#include <cstring>

#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr uint8_t kLongSize = 0xff;

void put_size(std::string& entry, uint64_t size) {
  if (size >= kLongSize) entry.append(reinterpret_cast<const char*>(&size), sizeof size);
  entry.push_back(static_cast<char>(size >= kLongSize ? kLongSize : size));
}

uint64_t take_size(std::string_view& entry) {
  uint64_t size = static_cast<uint8_t>(entry.back());
  entry.remove_suffix(1);
  if (size != kLongSize) return size;
  std::memcpy(&size, entry.data() + entry.size() - sizeof size, sizeof size);
  entry.remove_suffix(sizeof size);
  return size;
}

}  // namespace

SortedRow::SortedRow(std::string_view entry) {
  const size_t head_size = take_size(entry);
  head = entry.substr(0, head_size);
  partition = head.substr(0, take_size(entry));
  packed = entry.substr(head.size());
}

void append_sort_key(std::string& entry, const Batch& batch, size_t row, std::span<const plan::SortKey> keys) {
  for (const plan::SortKey& key : keys) {
    const Column& column = batch.columns[key.column];
    append_ordered(entry, column.type.layout(), column.at(row), {key.descending, key.nulls_first});
  }
}

void append_arrival(std::string& entry, const void* arrival, bool descending) {
  uint64_t bits = (arrival != nullptr ? *static_cast<const uint64_t*>(arrival) : 0) ^ (uint64_t{1} << 63);
  if (descending) bits = ~bits;
  for (int shift = 56; shift >= 0; shift -= 8) entry.push_back(static_cast<char>(bits >> shift));
}

std::string_view peer_key(const plan::Window& window, const SortedRow& row) {
  return row.head.substr(0, row.head.size() - (window.arrival ? sizeof(uint64_t) : 0));
}

int64_t time_in(std::string_view packed, const Schema& schema, uint32_t column) {
  Decimal room;  // The widest datum.
  for (uint32_t i = 0; i < column; ++i) read_packed(packed, schema[i].type.layout(), &room);
  int64_t time = kTimeMinusInfinity;
  read_packed(packed, Layout::Int64, &time);
  return time;
}

void seal_sorted_row(std::string& entry, size_t partition_size, size_t head_size) {
  put_size(entry, partition_size);
  put_size(entry, head_size);
}

}  // namespace freshet
