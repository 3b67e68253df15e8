#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "catalog/relation.h"
#include "common/batch.h"
#include "storage/row_file.h"

namespace freshet {

/// Some rows of a write, as chunks: here in `bytes`, or in a range of a row file. The log and a stream's history store
/// this struct, so that a large write is copied into neither.
struct Piece {
  uint64_t rows = 0;
  int64_t min_time = kTimeInfinity;  ///< Of the event time column, if the relation has one.
  int64_t max_time = kTimeMinusInfinity;
  std::string bytes;
  uint64_t file_id = 0;
  uint64_t offset = 0;
  uint64_t size = 0;  ///< Of the range; 0 if the rows are in `bytes`.

  RowFilePtr file;
  uint64_t expired_rows = 0;  ///< So many of the first rows are left out when it is read.

  bool in_file() const { return size > 0; }

  /// The batch has values in the `wanted` columns, and may point into this piece.
  Batch read(const Schema& schema, const std::vector<bool>& wanted, Arena& arena) const;

  void fields(auto& archive) { archive(rows, min_time, max_time, bytes, file_id, offset, size); }
};

/// What a commit does to one stream or table. A table's pieces are weighted, and those that take rows back come first.
struct Write {
  RelationId relation = 0;
  std::vector<Piece> pieces;
  int64_t watermark = kTimeMinusInfinity;  ///< Before the commit is decided, what it asks for; then, what it leaves.
  uint64_t late_rows = 0;
  uint64_t source_rows = 0;  ///< How many rows came from the stream's connector, late ones too.

  void fields(auto& archive) { archive(relation, pieces, watermark, late_rows, source_rows); }
};

/// Turns the batches of one write to one relation into pieces: in memory at first, and then in a file of its own, which
/// goes unless the write commits. Safe on any thread.
class Stager {
 public:
  static constexpr size_t kMaxBytesInMemory = size_t{1} << 20;

  Stager(RowFiles& files, const Relation& relation);

  Piece stage(const Batch& batch);

 private:
  RowFiles& files_;
  std::optional<uint32_t> time_column_;
  std::atomic<size_t> bytes_ = 0;
  std::once_flag created_;
  RowFilePtr file_;
};

}  // namespace freshet
