#include "executor/state/piece.h"

#include <algorithm>
#include <numeric>

#include "executor/state/widening.h"
#include "storage/chunk.h"

namespace freshet {
namespace {

/// Either may have more columns than the other.
bool covers(const std::vector<bool>& stored, const std::vector<bool>& wanted) {
  const auto shared = static_cast<ptrdiff_t>(std::min(stored.size(), wanted.size()));
  return std::equal(stored.begin(), stored.begin() + shared, wanted.begin(), std::greater_equal());
}

void mark_scanned(const plan::Node& node, RelationId relation, std::vector<bool>& stored) {
  if (const auto* scan = std::get_if<plan::Scan>(&node.op); scan != nullptr && scan->relation == relation) {
    for (const uint32_t column : scan->columns) {
      if (column < stored.size()) stored[column] = true;
    }
  }
  for (const plan::Node& input : node.inputs) mark_scanned(input, relation, stored);
}

Batch read_columns(const Piece& piece, std::span<const Field> stored, const std::vector<bool>& wanted, Arena& arena,
                   const Widening* widening, std::vector<Gap>* gaps = nullptr) {
  if (const Piece::Excerpt& excerpt = piece.excerpt; excerpt.file != nullptr && covers(excerpt.columns, wanted)) {
    return read_chunks(*excerpt.file, excerpt.offset, excerpt.size, stored, wanted, arena, nullptr, widening);
  }
  if (piece.in_file()) return read_chunks(*piece.file, piece.offset, piece.size, stored, wanted, arena, gaps, widening);
  std::string_view chunk = piece.bytes;
  return read_chunk(chunk, stored, wanted, arena, widening);
}

/// As the first `count` columns of the relation.
Batch read_as(const Piece& piece, const Relation& relation, size_t count, const std::vector<bool>& wanted, Arena& arena,
              std::vector<Gap>* gaps = nullptr) {
  const Widening widening = widening_of(relation, count);
  return read_columns(piece, std::span(relation.columns).first(count), wanted, arena, &widening, gaps);
}

Batch without_expired(const Piece& piece, const Batch& batch) {
  return piece.expired_rows == 0 ? batch : batch.slice(piece.expired_rows, piece.rows - piece.expired_rows);
}

void fill_arrivals(std::span<int64_t> arrivals, int64_t first, std::span<const Gap> gaps) {
  auto next = arrivals.begin();
  for (const Gap& gap : gaps) {
    for (; next != arrivals.begin() + static_cast<ptrdiff_t>(gap.row); ++next) *next = first++;
    first += gap.numbers;
  }
  std::iota(next, arrivals.end(), first);
}

}  // namespace

Batch Piece::read(const Schema& schema, const std::vector<bool>& wanted, Arena& arena) const {
  return without_expired(*this, read_columns(*this, schema, wanted, arena, nullptr));
}

Batch Piece::read(const Relation& relation, const std::vector<bool>& wanted, Arena& arena) const {
  const bool lacks_arrival = first_arrival || relation.kind == RelationKind::Stream;
  std::vector<Gap> gaps;
  Batch batch = read_as(*this, relation, relation.columns.size() - (lacks_arrival ? 1 : 0), wanted, arena, &gaps);
  if (first_arrival) {
    Column& arrivals = batch.columns.emplace_back(Column{.type = TypeId::Int64});
    if (wanted.back()) {
      arrivals = Batch::allocate({relation.columns.back()}, batch.size, arena).columns.front();
      fill_arrivals({arrivals.as<int64_t>(), batch.size}, *first_arrival, gaps);
    }
  }
  return without_expired(*this, batch);
}

Batch Piece::read_visible(const Relation& relation, Arena& arena) const {
  const size_t count = relation.visible_columns;
  return without_expired(*this, read_as(*this, relation, count, std::vector(count, true), arena));
}

Batch Piece::read_stored(const Relation& stream, Arena& arena) const {
  const size_t count = stream.arrival.value();
  return read_as(*this, stream, count, std::vector(count, true), arena);
}

void Piece::note_times(const Column& times) {
  int64_t least = kTimeInfinity;  // Locals, which the times cannot alias.
  int64_t greatest = kTimeMinusInfinity;
  for (const int64_t time : std::span(times.as<int64_t>(), rows)) {
    least = std::min(least, time);
    greatest = std::max(greatest, time);
  }
  min_time = least;
  max_time = greatest;
}

int64_t number_rows(std::span<Piece> pieces, int64_t first) {
  for (Piece& piece : pieces) piece.first_arrival = std::exchange(first, first + static_cast<int64_t>(piece.rows));
  return first;
}

uint64_t count_rows(std::span<const Piece> pieces) {
  uint64_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows;
  return rows;
}

Stager::Stager(RowFiles& files, const Relation& relation, std::shared_ptr<const Catalog> catalog)
    : relation_(relation.id), files_(files), excerpt_files_(files) {
  time_column_ = relation.event_time ? relation.event_time->column : relation.processing_time;
  if (relation.retention.keeps_nothing() && !relation.versions_of) catalog_ = std::move(catalog);
}

Piece Stager::hold(const Batch& batch) const {
  Piece piece{.rows = batch.size};
  if (time_column_) piece.note_times(batch.columns[*time_column_]);
  append_chunk(piece.bytes, batch);
  return piece;
}

Piece Stager::stage(const Batch& batch) {
  Piece piece{.rows = batch.size};
  if (time_column_) piece.note_times(batch.columns[*time_column_]);

  thread_local std::string chunk;  // Reused, so that bytes on their way to a file stay in the cache.
  chunk.clear();
  append_chunk(chunk, batch);
  if ((bytes_ += chunk.size()) <= kMaxBytesInMemory) {
    piece.bytes = chunk;
    return piece;
  }

  std::call_once(spilled_, [&] { choose_excerpt(batch.columns.size()); });
  const bool excerpted = !excerpt_columns_.empty();
  std::tie(piece.file, piece.offset) = files_.append(chunk, excerpted ? RowFile::Use::Recovery : use_);
  piece.file_id = piece.file->id();
  piece.size = chunk.size();
  if (excerpted) {
    Batch live = batch;
    for (size_t i = 0; i < live.columns.size(); ++i) {
      if (!excerpt_columns_[i]) live.columns[i].values = nullptr;
    }
    chunk.clear();
    append_chunk(chunk, live);
    auto [file, offset] = excerpt_files_.append(chunk, RowFile::Use::Scratch);
    piece.excerpt = {excerpt_columns_, std::move(file), offset, chunk.size()};
  }
  if (chunk.capacity() > kMaxBytesInMemory) std::string().swap(chunk);
  return piece;
}

void Stager::choose_excerpt(size_t column_count) {
  if (catalog_ == nullptr) return;
  std::vector<bool> live(column_count);
  for (const auto& [id, reader] : catalog_->relations()) {
    if (reader->query) mark_scanned(*reader->query, relation_, live);
  }
  if (std::ranges::count(live, false) > 0) excerpt_columns_ = std::move(live);
}

std::pair<RowFilePtr, uint64_t> Stager::FilePool::append(std::string_view bytes, RowFile::Use use) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(folder_.create());
  const RowFilePtr file = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const uint64_t offset = file->append(bytes, use);
  lock.lock();
  idle_.push_back(file);
  return {file, offset};
}

}  // namespace freshet
