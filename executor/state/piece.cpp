#include "executor/state/piece.h"

#include <algorithm>

#include "storage/chunk.h"

namespace freshet {
namespace {

bool covers(const std::vector<bool>& columns, const std::vector<bool>& wanted) {
  return std::ranges::equal(columns, wanted, std::greater_equal());
}

void mark_scanned(const plan::Node& node, RelationId relation, std::vector<bool>& columns) {
  if (const auto* scan = std::get_if<plan::Scan>(&node.op); scan != nullptr && scan->relation == relation) {
    for (const uint32_t column : scan->columns) columns[column] = true;
  }
  for (const plan::Node& input : node.inputs) mark_scanned(input, relation, columns);
}

}  // namespace

Batch Piece::read(const Schema& schema, const std::vector<bool>& wanted, Arena& arena) const {
  if (excerpt.file != nullptr && covers(excerpt.columns, wanted)) {
    return read_chunks(*excerpt.file, excerpt.offset, excerpt.size, schema, wanted, arena);
  }
  std::string_view chunk = bytes;
  Batch batch =
      in_file() ? read_chunks(*file, offset, size, schema, wanted, arena) : read_chunk(chunk, schema, wanted, arena);
  return expired_rows == 0 ? batch : batch.slice(expired_rows, rows - expired_rows);
}

Stager::Stager(RowFiles& files, const Relation& relation, std::shared_ptr<const Catalog> catalog)
    : relation_(relation.id), files_(files), excerpt_files_(files) {
  if (relation.event_time) time_column_ = relation.event_time->column;
  if (relation.retention.keeps_nothing()) catalog_ = std::move(catalog);
}

Piece Stager::stage(const Batch& batch) {
  Piece piece{.rows = batch.size};
  if (time_column_) {
    for (const int64_t time : std::span(batch.columns[*time_column_].as<int64_t>(), batch.size)) {
      piece.min_time = std::min(piece.min_time, time);
      piece.max_time = std::max(piece.max_time, time);
    }
  }

  thread_local std::string chunk;  // Reused, so that bytes on their way to a file stay in the cache.
  chunk.clear();
  append_chunk(chunk, batch);
  if ((bytes_ += chunk.size()) <= kMaxBytesInMemory) {
    piece.bytes = chunk;
    return piece;
  }

  std::call_once(spilled_, [&] { choose_excerpt(batch.columns.size()); });
  const bool excerpted = !excerpt_columns_.empty();
  std::tie(piece.file, piece.offset) = files_.append(chunk, excerpted ? RowFile::Use::Recovery : RowFile::Use::Kept);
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
