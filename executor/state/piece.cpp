#include "executor/state/piece.h"

#include <algorithm>
#include <numeric>

#include "executor/state/widening.h"
#include "storage/chunk.h"

namespace freshet {
namespace {

Batch read_columns(const Piece& piece, std::span<const Field> stored, const std::vector<bool>& wanted, Arena& arena,
                   const Widening* widening, std::vector<Gap>* gaps = nullptr) {
  const auto read = [&](const auto& holder, bool in_file, const std::vector<bool>& columns) {
    if (in_file) return read_chunks(*holder.file, holder.offset, holder.size, stored, columns, arena, gaps, widening);
    std::string_view chunk = holder.bytes;
    return read_chunk(chunk, stored, columns, arena, widening);
  };
  const Remainder* remainder = piece.remainder.get();
  if (remainder == nullptr || !remainder->has_any(wanted)) return read(piece, piece.in_file(), wanted);

  std::vector<bool> logged = wanted;
  std::vector<bool> left_out = wanted;
  for (size_t i = 0; i < wanted.size(); ++i) (remainder->has(i) ? logged : left_out)[i] = false;
  Batch batch = read(piece, piece.in_file(), logged);
  const Batch rest =
      remainder->decode ? remainder->decode(arena) : read(*remainder, remainder->file != nullptr, left_out);
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (left_out[i]) batch.columns[i] = rest.columns[i];
  }
  return batch;
}

/// Puts the columns that are marked so into `chunk`, in place of what it held.
void encode_columns(std::string& chunk, Batch batch, const std::vector<bool>& marks, bool mark) {
  for (size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] != mark) batch.columns[i].values = nullptr;
  }
  chunk.clear();
  append_chunk(chunk, batch);
}

/// As the first `count` columns of the relation.
Batch read_as(const Piece& piece, const Relation& relation, size_t count, const std::vector<bool>& wanted, Arena& arena,
              std::vector<Gap>* gaps = nullptr) {
  const Widening widening = widening_of(relation, count);
  Batch batch = read_columns(piece, std::span(relation.columns).first(count), wanted, arena, &widening, gaps);
  if (piece.stamp && wanted[relation.processing_time.value()]) {
    std::fill_n(batch.columns[*relation.processing_time].as<int64_t>(), batch.size, *piece.stamp);
  }
  return batch;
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
    : relation_(relation.id), files_(files), remainder_files_(files) {
  time_column_ = relation.event_time ? relation.event_time->column : relation.processing_time;
  if (catalog != nullptr && catalog->find(relation.id) != nullptr && relation.retention.keeps_nothing())
    catalog_ = std::move(catalog);
}

Piece Stager::hold(const Batch& batch) const {
  Piece piece{.rows = batch.size};
  if (time_column_) piece.note_times(batch.columns[*time_column_]);
  append_chunk(piece.bytes, batch);
  return piece;
}

Piece Stager::stage(const Batch& batch, const BatchSource* source) {
  Piece piece{.rows = batch.size};
  if (time_column_) piece.note_times(batch.columns[*time_column_]);

  thread_local std::string chunk;  // Reused, so that bytes on their way to a file stay in the cache.
  if (bytes_ <= kMaxBytesInMemory) {
    encode_columns(chunk, batch, {}, true);
    if ((bytes_ += chunk.size()) <= kMaxBytesInMemory) {
      piece.bytes = chunk;
      return piece;
    }
  }

  std::call_once(spilled_, [&] {
    if (catalog_ != nullptr) logged_ = logged_columns(*catalog_, *catalog_->find(relation_), batch.columns.size());
  });
  if (std::ranges::count(logged_, false) > 0) {
    if (source != nullptr) piece.remainder = Remainder::of_source(logged_, *source);
    if (piece.remainder == nullptr) piece.remainder = set_aside(batch, chunk);
  }
  encode_columns(chunk, batch, logged_, true);
  std::tie(piece.file, piece.offset) = files_.append(chunk, use_);
  piece.file_id = piece.file->id();
  piece.size = chunk.size();
  if (chunk.capacity() > kMaxBytesInMemory) std::string().swap(chunk);
  return piece;
}

std::shared_ptr<const Remainder> Stager::set_aside(const Batch& batch, std::string& chunk) {
  encode_columns(chunk, batch, logged_, false);
  if (auto held = Remainder::in_memory(logged_, chunk)) return held;
  auto [file, offset] = remainder_files_.append(chunk, RowFile::Use::Spare);
  return std::make_shared<const Remainder>(logged_, std::move(file), offset, chunk.size());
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
