#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "catalog/catalog.h"
#include "common/batch.h"
#include "executor/state/remainder.h"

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

  /// Of a large write to a stream that keeps no rows: the columns that no view reads, which the chunks then lack.
  std::shared_ptr<const Remainder> remainder;

  /// If set, the time of the commit, which stands for what the chunks have in the stream's PROCTIME() column.
  std::optional<int64_t> stamp;

  uint64_t expired_rows = 0;  ///< So many of the first rows are left out when it is read.

  /// For rows that a stream has accepted: the number of the first. One sequence serves all streams. Chunks
  /// do not store the arrival column, only the gaps where other streams' rows came between them.
  std::optional<int64_t> first_arrival;

  bool in_file() const { return size > 0; }
  uint64_t logged_bytes() const { return bytes.size() + size; }
  uint64_t all_bytes() const { return logged_bytes() + (remainder != nullptr ? remainder->size : 0); }

  /// The batch has values in the `wanted` columns, and may point into this piece. The rows were written as `schema`.
  Batch read(const Schema& schema, const std::vector<bool>& wanted, Arena& arena) const;

  /// The same for rows of a stream or table, which may have gained columns before or after they were written. A
  /// stream's batch ends with the arrival if there is a `first_arrival`.
  Batch read(const Relation& relation, const std::vector<bool>& wanted, Arena& arena) const;

  /// Likewise, for a piece that has no hidden columns.
  Batch read_visible(const Relation& relation, Arena& arena) const;

  /// All columns of a stream but the arrival.
  Batch read_stored(const Relation& stream, Arena& arena) const;

  /// Sets `min_time` and `max_time`.
  void note_times(const Column& times);

  void fields(auto& archive) { archive(rows, min_time, max_time, bytes, file_id, offset, size, stamp); }
};

/// Sets `first_arrival` in pieces that follow each other in a stream. Returns the number after their last row's.
int64_t number_rows(std::span<Piece> pieces, int64_t first);

uint64_t count_rows(std::span<const Piece> pieces);

/// What a commit does to one stream or table. A table's pieces are weighted, and those that take rows back come first.
struct Write {
  RelationId relation = 0;
  std::vector<Piece> pieces;
  int64_t watermark = kTimeMinusInfinity;  ///< Before the commit is decided, what it asks for; then, what it leaves.
  uint64_t late_rows = 0;

  /// A connector made it, and has settled its watermark and the times at which its keys end. Not stored.
  bool from_source = false;

  /// If known, how many visible columns the relation had when the first rows were written. Not stored.
  std::optional<uint32_t> columns;

  void fields(auto& archive) { archive(relation, pieces, watermark, late_rows); }
};

/// Turns the batches of one write to one relation into pieces: in memory at first, and then in files of its own, which
/// go unless the write commits. Safe on any thread.
class Stager {
 public:
  static constexpr size_t kMaxBytesInMemory = size_t{1} << 20;

  /// With a `catalog`, pieces may get a remainder, by its views. The commit must check that against the views of its
  /// time.
  Stager(RowFiles& files, const Relation& relation, std::shared_ptr<const Catalog> catalog = nullptr);

  Piece stage(const Batch& batch, const BatchSource* source = nullptr);

  /// For rows that follow from a commit which is logged already. A full disk does not refuse them.
  void set_decided() { use_ = RowFile::Use::Decided; }

  /// Always in memory.
  Piece hold(const Batch& batch) const;

 private:
  /// A thread takes a file to itself while it writes, since the kernel makes writers of one file take turns.
  class FilePool {
   public:
    explicit FilePool(RowFiles& folder) : folder_(folder) {}

    /// Returns the file and the offset in it.
    std::pair<RowFilePtr, uint64_t> append(std::string_view bytes, RowFile::Use use);

   private:
    RowFiles& folder_;
    std::mutex mutex_;
    std::vector<RowFilePtr> idle_;
  };

  std::shared_ptr<const Remainder> set_aside(const Batch& batch, std::string& chunk);

  RelationId relation_;
  std::shared_ptr<const Catalog> catalog_;
  std::optional<uint32_t> time_column_;
  RowFile::Use use_ = RowFile::Use::Kept;
  std::once_flag spilled_;
  std::vector<bool> logged_;  // Columns. Empty without a catalog.
  std::atomic<size_t> bytes_ = 0;
  FilePool files_;
  FilePool remainder_files_;
};

}  // namespace freshet
