#include "executor/state/piece.h"

#include <algorithm>

#include "storage/chunk.h"

namespace freshet {

Batch Piece::read(const Schema& schema, const std::vector<bool>& wanted, Arena& arena) const {
  std::string_view chunk = bytes;
  Batch batch =
      in_file() ? read_chunks(*file, offset, size, schema, wanted, arena) : read_chunk(chunk, schema, wanted, arena);
  return expired_rows == 0 ? batch : batch.slice(expired_rows, rows - expired_rows);
}

Stager::Stager(RowFiles& files, const Relation& relation) : files_(files) {
  if (relation.event_time) time_column_ = relation.event_time->column;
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
  std::call_once(created_, [this] { file_ = files_.create(); });
  piece.file = file_;
  piece.file_id = file_->id();
  piece.offset = file_->append(chunk);
  piece.size = chunk.size();
  if (chunk.capacity() > kMaxBytesInMemory) std::string().swap(chunk);
  return piece;
}

}  // namespace freshet
