#include "executor/state/timed_chunks.h"

#include "common/archive.h"
#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

std::string ordered(std::initializer_list<int64_t> numbers) {
  std::string bytes;
  for (const int64_t& number : numbers) append_ordered(bytes, Layout::Int64, &number);
  return bytes;
}

TimedChunks::Chunk chunk_of(const OrderedTable::Entry& entry) {
  TimedChunks::Chunk chunk{.copies = entry.weight, .bytes = entry.key};
  read_packed(chunk.bytes, Layout::Int64, &chunk.time);  // An integer's ordered form is also its packed one.
  read_packed(chunk.bytes, Layout::Int64, &chunk.rows);
  return chunk;
}

size_t all_rows(const TimedChunks::Chunk& chunk) { return chunk.rows * static_cast<size_t>(chunk.copies); }

}  // namespace

std::optional<std::pair<int64_t, int64_t>> TimedChunks::span_if_fit(const Batch& batch, uint32_t time_column) {
  const Column& times = batch.columns[time_column];
  if (batch.size < kFewestRows || std::memchr(times.nulls, 1, batch.size) != nullptr) return std::nullopt;
  if (batch.weights != nullptr &&
      std::count(batch.weights, batch.weights + batch.size, 1) != std::make_signed_t<size_t>(batch.size))
    return std::nullopt;
  std::pair span{kTimeInfinity, kTimeMinusInfinity};
  for (const int64_t time : std::span(times.as<int64_t>(), batch.size))
    span = {std::min(span.first, time), std::max(span.second, time)};
  return span;
}

void TimedChunks::add(const Worker& worker, int64_t time, const Batch& batch) {
  std::string entry = ordered({time, static_cast<int64_t>(batch.size)});
  append_chunk(entry, {batch.size, batch.columns});
  entries_.part(worker).add(entry, 1, first_shard_of(worker.index(), entries_.part_count()));
  rows_ += batch.size;
}

void TimedChunks::visit(const Worker& worker, int64_t from, const Visitor& visit) const {
  auto cursor = entries_.part_at(worker.index()).seek(ordered({from}));
  while (cursor.valid() && visit(chunk_of(cursor.entry()))) cursor.next();
}

void TimedChunks::take_first(const Worker& worker, const Visitor& take) {
  OrderedTable& part = entries_.part(worker);
  size_t taken = 0;
  auto cursor = part.seek({});
  for (; cursor.valid() && take(chunk_of(cursor.entry())); cursor.next()) taken += all_rows(chunk_of(cursor.entry()));
  if (taken == 0) return;
  const std::string end(cursor.valid() ? cursor.entry().key : std::string_view());
  cursor = {};
  part.erase({}, end);
  rows_ -= taken;
}

bool TimedChunks::take_last(const Worker& worker, const std::function<void(const Chunk&)>& take) {
  OrderedTable& part = entries_.part(worker);
  auto cursor = part.last_with_prefix({});
  if (!cursor.valid()) return false;
  const Chunk chunk = chunk_of(cursor.entry());
  take(chunk);
  const std::string key(cursor.entry().key);
  cursor = {};
  part.erase(key, {});
  rows_ -= all_rows(chunk);
  return true;
}

Batch TimedChunks::read(const Chunk& chunk, std::vector<bool> wanted, Arena& arena) const {
  wanted.resize(schema_.size(), wanted.empty());
  std::string_view bytes = chunk.bytes;
  Batch batch = read_chunk(bytes, schema_, wanted, arena);
  if (chunk.copies != 1) std::fill_n(batch.weights = arena.allocate<int64_t>(batch.size), batch.size, chunk.copies);
  return batch;
}

/// The number of rows is a keyed record beside the table, so that a start need not read the chunks.
void TimedChunks::save(StateId id, Checkpoint& checkpoint) {
  entries_.save(id, checkpoint);
  if (std::exchange(saved_rows_, size()) == size()) return;
  checkpoint.keyed.push_back({id});
  checkpoint.keyed.back().changes.put(0, "rows", to_bytes(size()));
}

void TimedChunks::load(StateId id, CheckpointStore& store) {
  entries_.load(id, store);
  store.load_keyed(id, [&](Shard, std::string_view, std::string_view rows) { rows_ = from_bytes<size_t>(rows); });
  saved_rows_ = size();
}

}  // namespace freshet
