#pragma once

#include "engine/commit/record.h"
#include "engine/connectors/partition_times.h"
#include "engine/connectors/row_intake.h"
#include "engine/connectors/table_mirror.h"

namespace freshet {

/// Where a source stands by a snapshot: where it last committed, or where CREATE or RESET put it.
ConnectorProgress source_progress(const Relation& relation, const Snapshot& snapshot);

/// The id of the stream that has a fed relation's event time: itself, or a table's versions.
inline RelationId written_id(const Relation& fed) { return fed.versions.value_or(fed.id); }

/// Turns the chunks that a source gives for one stream or table into the writes of commits.
class Intake {
 public:
  /// `latest` gives a snapshot that has all earlier commits.
  Intake(codegen::Compiler& compiler, RowFiles& files, RelationPtr relation, std::function<SnapshotPtr()> latest);

  const SourceTarget& target() const { return target_; }

  void take(SourceChunk& chunk, int64_t now, Arena& arena);

  /// Adds what has gathered to a commit, unless that would change nothing.
  void finish(const SourcePoll& poll, const SourcePoll::Standing& standing, int64_t now, CommitRecord& commit);

  /// The rows that have gathered for the relation itself.
  Write take_write();

 private:
  /// Takes a relation's rows for one commit.
  struct Staged {
    Staged(RowFiles& files, const Relation& relation) : stager(files, relation) {}

    Stager stager;
    std::vector<Piece> pieces;
  };

  void take_events(const SourceChunk& chunk, const Batch& rows, int64_t now, Arena& arena);
  void take_changes(SourceChunk& chunk, int64_t now, Arena& arena);
  Batch with_kept_values(const IncomingRows& incoming, size_t row, const std::vector<Value>& old, Arena& arena) const;
  Staged& staged(RelationId id);

  RowFiles& files_;
  const std::function<SnapshotPtr()> latest_;
  const std::shared_ptr<const Catalog> catalog_;
  const RelationPtr written_;
  ConnectorProgress progress_;
  const SourceTarget target_;
  const RowIntake rows_;
  const bool may_log_recipes_;  // Whether a recipe could stand in the log for the rows.
  std::optional<PartitionTimes> times_;
  int64_t watermark_ = kTimeMinusInfinity;  // The last that it asked for.

  // For the next commit.
  bool has_news_ = false;
  std::map<RelationId, Staged> staged_;
  std::optional<TableMirror> mirror_;
  std::optional<std::vector<Value>> removed_;  // By the last action.
  uint64_t late_rows_ = 0;
  std::optional<int64_t> recipe_time_;  // A recipe has one time for all its chunks, which is that of the first.
};

}  // namespace freshet
