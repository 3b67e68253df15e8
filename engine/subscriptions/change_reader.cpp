#include "engine/subscriptions/change_reader.h"

#include "executor/state/row_format.h"

namespace freshet {

ChangeReader::ChangeReader(std::shared_ptr<ChangeLog> log, const Relation& relation, Changes start,
                           std::function<void()> wake)
    : log_(std::move(log)),
      relation_(relation),
      columns_(visible_columns(relation)),
      follower_{.position = start.epoch,
                .start = std::make_shared<const Changes>(std::move(start)),
                .wake = std::move(wake)} {
  log_->attach(follower_);
}

ChangeReader::~ChangeReader() { log_->detach(follower_); }

std::optional<ChangeReader::Part> ChangeReader::next() {
  arena_.reset();
  const ChangesPtr changes = log_->peek(follower_);
  if (changes == nullptr) return std::nullopt;
  while ((piece_ = next_piece(*changes))) {
    Batch rows = piece_->read_visible(relation_, arena_);
    if (rows.size > 0) return Part{changes->epoch, std::move(rows)};
  }
  pieces_read_ = parts_begun_ = 0;
  log_->advance(follower_, changes->epoch);
  return Part{changes->epoch};
}

std::optional<Piece> ChangeReader::next_piece(const Changes& changes) {
  if (pieces_read_ < changes.pieces.size()) return changes.pieces[pieces_read_++];
  while (!cursor_.valid()) {
    if (parts_begun_ == changes.stored.size()) return std::nullopt;
    cursor_ = changes.stored[parts_begun_++].seek({});
  }
  const RowFormat format(*changes.stored_as);
  if (format.is_chunk(cursor_.entry().key)) {
    Piece piece = piece_of_chunk(*changes.stored_as, cursor_.entry().key);
    cursor_.next();
    return piece;
  }
  PieceBuilder builder(columns_);
  for (; cursor_.valid() && !builder.full() && !format.is_chunk(cursor_.entry().key); cursor_.next()) {
    builder.add(format.row_of(cursor_.entry().key), cursor_.entry().weight);
  }
  return builder.take();
}

}  // namespace freshet
