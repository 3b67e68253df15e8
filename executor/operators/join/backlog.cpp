#include "executor/operators/join/backlog.h"

#include "executor/operators/join/batch_search.h"
#include "executor/rows.h"
#include "storage/memory_budget.h"

namespace freshet::join {
namespace {

/// Indexing a row takes as long as reading through it so many times.
constexpr int64_t kReadsLikeIndexing = 64;

/// These bound what one change of the other side can have to read.
constexpr size_t kMostRows = size_t{2} << 20;
constexpr uint64_t kMostBytes = uint64_t{256} << 20;
constexpr uint64_t kBudgetShares = 8;

/// For each row that had to be indexed after all, so many go straight to the index.
constexpr int64_t kRefusedPerIndexed = 8;

}  // namespace

Backlog::Backlog(FlowContext& context, const plan::Node& node, uint32_t column, const Pairing& pairing)
    : crew_(context.crew),
      node_(node),
      column_(column),
      pairing_(pairing),
      searched_columns_(pairing.side.schema.size()),
      chunks_(context.crew, pairing.side.schema),
      admitted_(context.crew.size()) {
  context.state.push_back(&chunks_);
  for (const auto* columns : {&pairing.side.keys, &pairing.side.required}) {
    for (const uint32_t searched : *columns) searched_columns_[searched] = true;
  }
}

bool Backlog::has_room() const {
  return empty() ||
         (chunks_.size() < kMostRows && chunks_.bytes() < std::min(kMostBytes, memory_usage().budget / kBudgetShares));
}

bool Backlog::admit(const Worker& worker, const Batch& batch) {
  if (!is_open_) return false;
  if (rows_to_refuse_ > 0) {
    rows_to_refuse_ -= static_cast<int64_t>(batch.size);
    return false;
  }
  if (!TimedChunks::span_if_fit(batch, column_)) return false;
  admitted_.add(worker, {batch.size, batch.columns});
  return true;
}

void Backlog::note_other_changes(Worker& worker, std::span<const Change> changes) {
  if (empty() || changes.empty()) return;
  RowGatherer rows(pairing_.other.schema);
  for (const Change& change : changes)
    rows.borrow(row_of(pairing_.other, change.entry(), change.key().size()), change.weight);
  const Batch batch = rows.take();
  const std::scoped_lock lock(mutex_);
  if (other_changes_ == nullptr) other_changes_ = std::make_unique<HashIndex>(node_, pairing_.other.input);
  other_changes_->push(worker, batch);
}

void Backlog::finish(const ShardedRows& other_rows, int64_t bound) {
  if (other_changes_ != nullptr) read_through();
  const size_t admitted = admitted_.rows();
  if (admitted == 0 && empty()) return;
  const BatchSearch search(crew_.first(), node_, pairing_, other_rows, admitted);
  crew_.each(admitted, [&](Worker& worker) {
    chunks_.take_first(worker, [&](const TimedChunks::Chunk& chunk) { return is_complete(chunk.time, bound); });
    admitted_.take(worker, [&](const Batch& batch) {
      search.join(worker, batch);
      const int64_t latest = TimedChunks::span_if_fit(batch, column_).value().second;
      if (!is_complete(latest, bound)) chunks_.add(worker, latest, batch);
    });
  });
  credit_ = std::min(credit_ + kReadsLikeIndexing * static_cast<int64_t>(admitted),
                     kReadsLikeIndexing * static_cast<int64_t>(chunks_.size()));
}

int64_t Backlog::least_time_sought() const {
  int64_t least = kTimeMinusInfinity;
  if (pairing_.side.order != column_) return least;
  for (const Side::Bound& bound : pairing_.other.bounds) {
    if (bound.upper) continue;
    const Column& limits = other_changes_->rows().columns[bound.column];
    least = std::max(least, std::ranges::min(std::span(limits.as<int64_t>(), other_changes_->null_row())));
  }
  return least;
}

void Backlog::read_through() {
  other_changes_->seal(crew_.first());
  const int64_t from = least_time_sought();
  std::atomic<size_t> rows_read = 0;
  crew_.each(chunks_.size(), [&](Worker& worker) {
    chunks_.visit(worker, from, [&](const TimedChunks::Chunk& chunk) {
      const Scratch scratch(worker);
      const Batch searched = chunks_.read(chunk, searched_columns_, *scratch);
      Partners partners = other_changes_->partners_of(pairing_.side, searched, *scratch);
      pairing_.narrow(searched, partners);
      if (!partners.runs.empty()) pairing_.give(worker, chunks_.read(chunk, {}, *scratch), partners);
      rows_read += chunk.rows;
      return true;
    });
  });
  other_changes_.reset();
  credit_ -= static_cast<int64_t>(rows_read);
}

/// The latest go first, since they are read most and would stay longest.
size_t Backlog::release(const std::function<void(Worker&, const Batch&)>& index) {
  if (credit_ >= 0) return 0;
  const auto owed = static_cast<size_t>(-credit_ / kReadsLikeIndexing) + 1;
  std::atomic<size_t> released = 0;
  crew_.each(owed, [&](Worker& worker) {
    const auto hand_over = [&](const TimedChunks::Chunk& chunk) {
      index(worker, chunks_.read(chunk, {}, *Scratch(worker)));
      released += chunk.rows;
    };
    while (released < owed && chunks_.take_last(worker, hand_over)) continue;
  });
  credit_ = empty() ? 0 : credit_ + kReadsLikeIndexing * static_cast<int64_t>(released);
  rows_to_refuse_ += kRefusedPerIndexed * static_cast<int64_t>(released);
  return released;
}

}  // namespace freshet::join
