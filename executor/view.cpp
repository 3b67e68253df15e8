#include "executor/view.h"

#include <algorithm>

#include "executor/meters/account.h"
#include "executor/rows.h"
#include "storage/bytes.h"
#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr size_t kFewestRowsInChunk = 32;

/// Whether the rows can be a chunk that is ordered by that column, which is an arrival or a time.
bool is_run(const Batch& batch, uint32_t key) {
  const Column& column = batch.columns[key];
  return batch.size >= kFewestRowsInChunk && batch.weights == nullptr && column.type.layout() == Layout::Int64 &&
         std::memchr(column.nulls, 1, batch.size) == nullptr &&
         std::ranges::is_sorted(std::span(column.as<int64_t>(), batch.size));
}

}  // namespace

View::View(codegen::Compiler& compiler, std::shared_ptr<Crew> crew, RelationPtr relation)
    : crew_(std::move(crew)),
      planned_(relation),
      relation_(std::move(relation)),
      format_(*relation_),
      sharded_by_(relation_->key.empty() ? first_columns(relation_->columns.size()) : relation_->key),
      rows_(*crew_),
      errors_(*crew_),
      context_{.compiler = compiler,
               .crew = *crew_,
               .on_failure = [this](const Worker& worker, const RowFailure& failure) { record(worker, failure); },
               .state = {&rows_, &errors_},
               .state_ttl = relation_->state_ttl},
      dataflow_(context_, *relation_->query, *this) {
  if (relation_->row_retention) expiry_.emplace(context_, *relation_);
  if (relation_->seam) shown_.emplace(context_, *relation_);
  for (const StateTable* table : context_.state) {
    if (const auto* match = dynamic_cast<const MatchState*>(table)) matches_.push_back(match);
  }
}

void View::redefine(RelationPtr relation) {
  relation_ = std::move(relation);
  set_indexes(relation_->indexes);
}

/// The patterns of a replacement have the ids of those that they are to succeed, so until then it keeps their progress
/// to itself.
Step View::own(const Step& step) {
  if (!relation_->build || !relation_->build->replaces) return step;
  Step apart = step;
  apart.progress = [this, &step](RelationId id) {
    const auto found = unpublished_.find(id);
    return found != unpublished_.end() ? found->second : step.progress(id);
  };
  apart.publish = [this](RelationId id, Progress progress) { unpublished_[id] = progress; };
  return apart;
}

void View::finish(const Step& shared) {
  const Step step = own(shared);
  const Charge charge(&dataflow_.output_account());
  dataflow_.finish(step);
  rows_.deliver();
  errors_.deliver();
  if (expiry_) expiry_->finish(step, [&](const Worker& worker, const auto& stored) { expire(worker, stored); });
  for (IndexState& index : indexes_) index.entries.deliver();
  if (shown_) shown_->finish(step);
  publish_progress(shared);
  fit_budget();
}

void View::fit_budget() {
  for (Cache* cache : context_.caches) cache->fit_budget();
}

/// The views that read this one keep what they have made of the row.
void View::expire(const Worker& worker, const OrderedTable::Entry& stored) {
  rows_.add(worker, stored.shard, stored.key, -stored.weight);
  if (indexes_.empty()) return;
  RowGatherer row(relation_->columns);
  row.add(format_.row_of(stored.key), -stored.weight);
  std::string entry;
  index_row(worker, stored.shard, row.take(), 0, entry);
}

void View::publish_progress(const Step& shared) {
  if (matches_.empty()) return;
  const Step step = own(shared);
  match_watermark_ = kTimeInfinity;
  Step listening = step;
  listening.publish = [&](RelationId id, Progress progress) {
    match_watermark_ = std::min(match_watermark_, progress.watermark);
    step.publish(id, progress);
  };
  for (const MatchState* match : matches_) match->publish(listening);
}

std::map<uint32_t, int64_t> View::bounds(const Step& step) {
  std::map<uint32_t, int64_t> least;
  for (const plan::Frontier& frontier : relation_->query->properties.frontiers) {
    least[frontier.column] = own(step).bound(frontier, &Progress::horizon);
  }
  return least;
}

RelationState View::state() const {
  RelationState state{.errors = errors_.snapshot(), .match_watermark = match_watermark_};
  for (const StateTable* table : context_.state) {
    if (table == &rows_ || table == &errors_) continue;
    state.state_entries += table->size();
    state.state_bytes += table->bytes();
  }
  state.meters = dataflow_.measure();
  state.view_rows = rows_.size() + rows_beyond_entries_;
  for (const MatchState* match : matches_) state.matches.push_back(match->snapshot());
  for (OrderedTable& part : rows_.snapshot()) state.rows.push_back({std::move(part)});
  for (const IndexState& index : indexes_) {
    auto part = state.rows.begin();
    for (OrderedTable& entries : index.entries.snapshot()) (part++)->indexes[index.definition.id] = std::move(entries);
  }
  return state;
}

std::vector<OrderedTable> View::take_rows() {
  std::vector<OrderedTable> parts = rows_.snapshot();
  rows_.clear();
  rows_beyond_entries_ = 0;
  return parts;
}

void View::add_rows(const Batch& rows) {
  push(context_.crew.first(), rows);
  rows_.deliver();
}

void View::adopt(std::vector<IndexedRows> parts, size_t count) {
  rows_.clear();
  rows_beyond_entries_ = 0;
  indexes_.clear();
  if (expiry_) {  // Each row needs an entry and a timer of its own.
    expiry_->clear();
    read_rows(*relation_, parts, {}, {}, [&](const Batch& batch) {
      append(crew_->first(), batch);
      return true;
    });
    return;
  }
  crew_->each(0, [&](const Worker& worker) { rows_.part(worker) = std::move(parts[worker.index()].rows); });
  rows_beyond_entries_ = count - rows_.size();
  for (const Index& index : relation_->indexes) {
    std::vector<OrderedTable> entries;
    for (IndexedRows& part : parts) entries.push_back(std::move(part.indexes[index.id]));
    add_index(index, entries);
  }
}

void View::add_index(const Index& index, std::span<const OrderedTable> parts) {
  ShardedRows& entries = indexes_.emplace_back(index, *crew_).entries;
  crew_->each(0, [&](const Worker& worker) { entries.part(worker) = parts[worker.index()]; });
}

void View::set_indexes(std::span<const Index> indexes) {
  indexes_.remove_if(
      [&](const IndexState& index) { return std::ranges::count(indexes, index.definition.id, &Index::id) == 0; });
  for (const Index& index : indexes) {
    if (std::ranges::any_of(indexes_, [&](const IndexState& old) { return old.definition.id == index.id; })) continue;
    ShardedRows& entries = indexes_.emplace_back(index, context_.crew).entries;
    context_.crew.each(rows_.size() + rows_beyond_entries_, [&](const Worker& worker) {
      entries.part(worker) = build_index(*relation_, index, rows_.part(worker));
    });
  }
}

void View::follow_options(const Relation& view) {
  if (context_.state_ttl && view.state_ttl) *context_.state_ttl = *view.state_ttl;
  if (expiry_ && view.row_retention) expiry_->set_retention(*view.row_retention);
}

void View::push(Worker& worker, const Batch& batch) {
  if (!shown_) return show(worker, batch);
  const Scratch scratch(worker);
  if (const Batch unshown = shown_->unshown(batch, *scratch); unshown.size > 0) show(worker, unshown);
}

void View::show(Worker& worker, const Batch& batch) {
  readers_.push(worker, {&batch, 1});
  if (format_.has_serials()) {
    append(worker, batch);
    return;
  }
  if (format_.has_chunks() && is_run(batch, relation_->key.front())) return add_run(worker, batch);
  const Scratch scratch(worker);
  const auto hashes = hash_rows(batch, sharded_by_, *scratch);
  std::string entry;
  for (size_t row = 0; row < batch.size; ++row) {
    format_.encode(entry, batch, row);
    rows_.send(worker, shard_of(hashes[row]), entry, batch.weight(row));
    if (expiry_) expiry_->note(worker, shard_of(hashes[row]), entry, batch, row);
    index_row(worker, shard_of(hashes[row]), batch, row, entry);
  }
}

void View::add_run(const Worker& worker, const Batch& batch) {
  std::string entry;
  append_ordered(entry, batch, 0, relation_->key);
  append_chunk(entry += RowFormat::kChunkMark, batch);
  if (rows_.part(worker).add(entry, 1, first_shard_of(worker.index(), crew_->size())) == 1)
    rows_beyond_entries_ += batch.size - 1;
}

void View::index_row(const Worker& worker, Shard shard, const Batch& batch, size_t row, std::string& entry) {
  for (IndexState& index : indexes_) {
    RowFormat(*relation_, &index.definition).encode(entry, batch, row);
    index.entries.send(worker, shard, entry, batch.weight(row));
  }
}

/// Rows that are never taken back stay with the worker that made them. A serial is a big-endian count followed by one
/// of the worker's shards, which keeps it unique when the number of workers changes.
void View::append(const Worker& worker, const Batch& batch) {
  if (expiry_ && expiry_->keeps_nothing()) return;
  OrderedTable& part = rows_.part(worker);
  const Shard shard = first_shard_of(worker.index(), context_.crew.size());
  uint64_t count = 0;
  if (const auto last = part.last_with_prefix({}); last.valid()) {
    for (const char byte : last.entry().key.substr(0, RowFormat::kSerialBytes - 1)) {
      count = count << 8 | static_cast<uint8_t>(byte);
    }
  }
  const auto next_serial = [&] { return swap_bytes(++count << 8 | shard); };
  std::string entry;
  if (batch.size >= kFewestRowsInChunk && batch.weights == nullptr && !expiry_) {
    for (size_t first = 0; first < batch.size; first += Batch::kTargetRows) {
      const Batch rows = batch.slice(first, std::min(Batch::kTargetRows, batch.size - first));
      entry.assign(bytes_of(next_serial())).push_back(RowFormat::kChunkMark);
      append_chunk(entry, rows);
      part.add(entry, 1, shard);
      rows_beyond_entries_ += rows.size - 1;
    }
  } else {
    for (size_t row = 0; row < batch.size; ++row) {
      entry.assign(bytes_of(next_serial()));
      append_packed(entry, batch, row);
      part.add(entry, batch.weight(row), shard);
      if (expiry_) expiry_->note(worker, shard, entry, batch, row);
    }
  }
  for (size_t row = 0; row < batch.size && !indexes_.empty(); ++row) index_row(worker, shard, batch, row, entry);
}

void View::record(const Worker& worker, const RowFailure& failure) {
  std::string entry;
  for (const String text : {String(failure.error.code), String(failure.error.message), String(failure.input)}) {
    append_packed(entry, Layout::String, &text);
  }
  errors_.add(worker, shard_of(hash_bytes(0, entry)), entry, failure.weight);
}

void View::save(Checkpoint& checkpoint) {
  for (uint32_t i = 0; i < context_.state.size(); ++i) context_.state[i]->save({state_id(), i}, checkpoint);
  for (IndexState& index : indexes_) index.entries.save({index.definition.id, 0}, checkpoint);
}

void View::load(CheckpointStore& store) {
  for (uint32_t i = 0; i < context_.state.size(); ++i) context_.state[i]->load({state_id(), i}, store);
  for (const Index& index : relation_->indexes) {
    indexes_.emplace_back(index, context_.crew).entries.load({index.id, 0}, store);
  }
  if (format_.has_chunks()) count_rows_in_chunks();
  fit_budget();
}

void View::count_rows_in_chunks() {
  const std::vector no_columns(relation_->columns.size(), false);
  Arena arena;
  for (const OrderedTable& part : rows_.snapshot()) {
    for (auto cursor = part.seek({}); cursor.valid(); cursor.next()) {
      const std::string_view entry = cursor.entry().key;
      if (format_.is_chunk(entry)) rows_beyond_entries_ += format_.rows_of(entry, no_columns, arena).size - 1;
    }
  }
}

}  // namespace freshet
