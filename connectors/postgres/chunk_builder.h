#pragma once

#include <optional>
#include <vector>

#include "connectors/postgres/pgoutput.h"
#include "connectors/source.h"

namespace freshet::postgres {

/// Turns the changes of one table into chunks. Tuples have a cell for each of the target's fields, and are copied.
/// All calls up to a take() get the same arena.
class ChunkBuilder {
 public:
  ChunkBuilder(uint32_t index, SourceTarget target) : index_(index), target_(std::move(target)) {}

  const SourceTarget& target() const { return target_; }

  /// The transaction that the next changes belong to. None for the rows of a snapshot.
  void enter(std::optional<pgoutput::Begin> transaction) { transaction_ = transaction; }

  /// A row that does not convert becomes a dead letter. If that is an update, the row which it replaces is removed.
  void insert(const Tuple& row, Arena& arena);
  void update(const Tuple* before, Tuple after, Arena& arena);
  void remove(const Tuple& row, Arena& arena);
  void clear(Arena& arena);

  /// Moves out what has gathered.
  void take(std::vector<SourceChunk>& chunks);

 private:
  IncomingRows& start_row(Arena& arena);
  bool put(const Tuple& row, Arena& arena);
  std::optional<Error> convert(const Cell& cell, uint32_t field, Arena& arena);
  void finish_row(RowAction action);
  DeadLetter dead_letter(const Tuple& row, std::string reason) const;

  uint32_t index_;
  SourceTarget target_;
  std::optional<pgoutput::Begin> transaction_;
  std::vector<SourceChunk> chunks_;        ///< The last is being filled.
  std::vector<std::string> just_removed_;  ///< The key of the last action, if that was a Remove.
};

}  // namespace freshet::postgres
