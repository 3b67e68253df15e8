#include "executor/operators/join/changes.h"

#include <utility>

#include "executor/rows.h"
#include "storage/bytes.h"
#include "storage/row_codec.h"

namespace freshet::join {
namespace {

/// Returns false for a NULL.
bool read_column(const Side& side, std::string_view row, uint32_t column, void* datum) {
  for (uint32_t i = 0; i < column; ++i) {
    const Layout layout = side.schema[i].type.layout();
    with_layout(layout, [&]<class T>() {
      T skipped;
      read_packed(row, layout, &skipped);
    });
  }
  return read_packed(row, side.schema[column].type.layout(), datum);
}

}  // namespace

size_t key_size_of(const Side& side, std::string_view entry) {
  std::string_view rest = entry;
  for (const uint32_t column : side.keys) skip_ordered(rest, side.schema[column].type.layout());
  return entry.size() - rest.size() + 1;
}

std::string_view row_of(const Side& side, std::string_view entry) {
  return row_of(side, entry, key_size_of(side, entry));
}

std::string_view row_of(const Side& side, std::string_view entry, size_t key_size) {
  entry.remove_prefix(key_size);
  if (side.order) skip_ordered(entry, side.schema[*side.order].type.layout());
  if (side.versions) skip_ordered(entry, Layout::Int64);
  return entry;
}

std::optional<int64_t> time_in(const Side& side, std::string_view row, uint32_t column) {
  int64_t time = 0;
  return read_column(side, row, column, &time) ? std::optional(time) : std::nullopt;
}

bool is_true_in(const Side& side, std::string_view row, uint32_t column) {
  bool value = false;
  return read_column(side, row, column, &value) && value;
}

void append_reversed(std::string& out, int64_t value) {
  value = ~value;
  append_ordered(out, Layout::Int64, &value);
}

void make_edge(std::string& key_and_value, const Side::Bound& bound) {
  if (bound.upper != bound.inclusive) return;
  while (key_and_value.back() == '\xff') key_and_value.pop_back();
  key_and_value.back() = static_cast<char>(key_and_value.back() + 1);
}

std::pair<std::string_view, std::string_view> Encoder::encode(const Batch& batch, size_t row) {
  search_of(batch, row, {});
  if (side_.versions) {
    for (const uint32_t column : {*side_.order, side_.versions->arrival}) {
      append_reversed(entry_, batch.columns[column].as<int64_t>()[row]);
    }
  } else if (side_.order) {
    append_ordered(entry_, batch, row, {&*side_.order, 1});
  }
  append_packed(entry_, batch, row);
  return {entry_, trailer_};
}

Encoder::Search Encoder::search_of(const Batch& batch, size_t row, std::span<const uint32_t> rows_by_bound) {
  entry_.clear();
  append_ordered(entry_, batch, row, side_.keys);
  entry_ += '\0';
  Change::Sizes sizes{.key = static_cast<uint32_t>(entry_.size())};
  trailer_.resize(sizeof sizes);
  for (const bool upper : {false, true}) {
    const size_t start = trailer_.size();
    trailer_ += entry_;
    if (upper) trailer_.back() = '\1';
    for (size_t i = 0; i < side_.bounds.size(); ++i) {
      if (side_.bounds[i].upper == upper)
        tighten(start, side_.bounds[i], batch, rows_by_bound.empty() ? row : rows_by_bound[i]);
    }
    (upper ? sizes.upper : sizes.lower) = static_cast<uint32_t>(trailer_.size() - start);
  }
  store_bytes(trailer_.data(), sizes);
  const std::string_view edges = std::string_view(trailer_).substr(sizeof sizes);
  return {sizes.key, edges.substr(0, sizes.lower), edges.substr(sizes.lower)};
}

/// The entry is only its key so far, and the edge ends the trailer.
void Encoder::tighten(size_t start, const Side::Bound& bound, const Batch& batch, size_t row) {
  edge_ = entry_;
  append_ordered(edge_, batch, row, {&bound.column, 1});
  make_edge(edge_, bound);
  const std::string_view so_far = std::string_view(trailer_).substr(start);
  if (bound.upper ? edge_ >= so_far : edge_ <= so_far) return;
  trailer_.resize(start);
  trailer_ += edge_;
}

std::span<const uint32_t> Changes::send(const Worker& worker, const Batch& batch, Arena& arena) {
  const auto hashes = hash_rows(batch, side_.keys, arena);
  auto* left_out = arena.allocate<uint32_t>(batch.size);
  size_t count = 0;
  Encoder encoder(side_);
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (!side_.can_match(batch, row)) {
      left_out[count++] = row;
      continue;
    }
    const auto [entry, trailer] = encoder.encode(batch, row);
    shuffle_.send(worker, {entry, batch.weight(row), shard_of(hashes[row])}, trailer);
  }
  return {left_out, count};
}

void Changes::store(const Worker& worker, OrderedTable& rows) const { rows.add_sorted(shuffle_.receive(worker)); }

std::vector<Change> Changes::receive(const Worker& worker) const {
  const std::vector<Shuffle::Entry> entries = shuffle_.receive(worker);
  std::vector<Change> changes;
  changes.reserve(entries.size());
  for (const auto& [key, weight, shard] : entries) {
    changes.push_back({weight, key.data(), static_cast<uint32_t>(key.size()), shard});
  }
  return changes;
}

}  // namespace freshet::join
