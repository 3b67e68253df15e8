#pragma once

#include <map>

#include "engine/commit/record.h"
#include "executor/view_graph.h"

namespace freshet {

/// An outbox's entry has the sink's columns and those of its `partition_by`, and then these.
struct OutboxLayout {
  explicit OutboxLayout(const Relation& sink);

  uint32_t kind;  ///< A ChangeKind, as a smallint.
  uint32_t copies = kind + 1;
  uint32_t epoch = kind + 2;
  uint32_t time = kind + 3;
  Schema columns;
};

/// Why a sink's changes do not reach its outbox.
enum class SinkBlock : uint8_t {
  None,
  Held,    ///< A view with on_error = 'fail' before it has a row that failed. They wait.
  Full,    ///< The outbox is at its limit. They wait as net changes, which are never more than twice the input.
  Failed,  ///< The outbox of an append-only sink was at its limit. They are counted and dropped until RESUME.
};

SinkBlock block_of(const Relation& sink, const Snapshot& snapshot);

/// The changes in its outbox, and those that wait to enter it.
inline uint64_t sink_backlog(const Relation& sink, const Snapshot& snapshot) {
  const StreamStatus& outbox = snapshot.state(sink.sink->outbox).stream.status;
  return outbox.rows_accepted - outbox.rows_expired + snapshot.state(sink.id).view_rows;
}

/// The changes that each sink has yet to deliver.
///
/// A sink is a view whose rows are the changes that it *owes*. After each epoch they move to its outbox, which is kept
/// as a stream is, by a record of their own. So what a target may have seen is in the log byte for byte, however a
/// replay cuts epochs, orders rows or breaks ties.
class Outboxes {
 public:
  Outboxes(RowFiles& files, ViewGraph& graph, Snapshot& snapshot) : files_(files), graph_(graph), snapshot_(snapshot) {}

  /// By the id of the sink.
  const std::map<RelationId, StreamHistory>& histories() const { return histories_; }

  void add(const Relation& sink);
  void remove(const Relation& sink);
  void save(const Relation& sink, Checkpoint& checkpoint);
  void load(const Relation& sink, StreamStatus status, CheckpointStore& store);

  /// Right after an epoch: takes what sinks owe out of them, for a record that must then be applied.
  OutboxRecord collect(int64_t now);

  /// In a replay, before the record is applied: takes out of the sinks what collect() took the first time.
  void settle(const OutboxRecord& record);

  void apply(const OutboxRecord& record);
  void expire(RelationId sink, uint64_t position);

 private:
  void show(RelationId sink);

  RowFiles& files_;
  ViewGraph& graph_;
  Snapshot& snapshot_;
  std::map<RelationId, StreamHistory> histories_;
};

}  // namespace freshet
