#pragma once

#include "engine/subscriptions/change_log.h"

namespace freshet {

/// Reads the changes of one relation in order, from a start that ChangeFeeds::follow() gave it. Between calls it holds
/// one batch, however much there is to read. One thread at a time uses it.
class ChangeReader {
 public:
  /// Some weighted rows of an epoch, in the relation's visible columns. No rows means that the epoch is whole.
  struct Part {
    Epoch epoch = 0;
    Batch rows;
  };

  /// It gives the columns that `relation` has, whatever the relation gains.
  ChangeReader(std::shared_ptr<ChangeLog> log, const Relation& relation, Changes start, std::function<void()> wake);
  ChangeReader(const ChangeReader&) = delete;
  ChangeReader& operator=(const ChangeReader&) = delete;
  ~ChangeReader();

  /// Never waits: if there is nothing yet, `wake` is called once there may be. A part is valid until the next call.
  /// There is no end but an error: the reader fell behind, or the relation was dropped or can no longer be read.
  std::optional<Part> next();

  /// The latest catalog that has the relation, and so no older than any part that was given.
  std::shared_ptr<const Catalog> catalog() const { return log_->catalog(); }

 private:
  std::optional<Piece> next_piece(const Changes& changes);

  const std::shared_ptr<ChangeLog> log_;
  const Relation relation_;
  const Schema columns_;
  ChangeLog::Follower follower_;

  // The place within what the log gives. The cursor is used only while the log still gives the same.
  size_t pieces_read_ = 0;
  size_t parts_begun_ = 0;
  OrderedTable::Cursor cursor_;

  std::optional<Piece> piece_;  // The last batch points into these two.
  Arena arena_;
};

}  // namespace freshet
