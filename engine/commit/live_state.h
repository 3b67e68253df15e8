#pragma once

#include <functional>
#include <map>

#include "engine/commit/epoch_rules.h"
#include "engine/commit/latest_versions.h"
#include "engine/commit/outboxes.h"
#include "executor/view_graph.h"

namespace freshet {

/// The clock as the views of a snapshot have seen it. It is kept as the watermark of plan::kClockId.
inline int64_t clock_of(const Snapshot& snapshot) { return snapshot.state(plan::kClockId).stream.status.watermark; }

/// The database as the log's records have left it. Live running and replay change it through the same calls.
/// One thread at a time uses it.
class LiveState {
 public:
  LiveState(codegen::Compiler& compiler, ThreadPool& pool, RowFiles& files);

  const Catalog& catalog() const { return *snapshot_.catalog; }
  const std::map<RelationId, StreamHistory>& streams() const { return streams_; }
  const IndexedRows& table_rows(RelationId id) const { return snapshot_.state(id).rows.front(); }
  Outboxes& outboxes() { return outboxes_; }
  const Outboxes& outboxes() const { return outboxes_; }
  LatestVersions latest_versions(const Relation& versions) const;

  /// The time of the last commit or tick.
  int64_t clock() const { return clock_of(snapshot_); }
  bool clock_matters() const { return rules_.clock_matters; }

  /// First does all that may be refused, and changes nothing if that throws. Then calls `log`, which may throw too.
  /// An exception after that leaves the state broken. Any record but a commit comes right after an epoch.
  void apply(const Record& record, const std::function<void()>& log);

  /// What changes from now on counts as changed in this epoch.
  void set_epoch(Epoch epoch) { snapshot_.epoch = epoch; }
  void mark_changed(RelationId id) { snapshot_.set_changed_at(id, snapshot_.epoch); }

  /// Rows that commits have brought and views have not seen.
  uint64_t pending_rows() const { return pending_rows_; }

  /// Brings all views up to date. An exception leaves the state broken.
  void run_epoch();

  /// These two come right after an epoch.
  const Snapshot& snapshot() const { return snapshot_; }
  Checkpoint save(LogPosition position);

  /// Right after an epoch, for backfills. What they do to it no replay repeats, so nothing may show of that before a
  /// checkpoint has it.
  ViewGraph& graph() { return graph_; }

  /// Returns the position of the last record that the checkpoint covers.
  LogPosition load(CheckpointStore& store);

 private:
  void commit(const CommitRecord& record, const std::function<void()>& log);
  void change_catalog(const CatalogRecord& record, const std::function<void()>& log);
  void replace_view(const RelationPtr& view, Handover* prepared);
  void expire(const ExpireRecord& record);
  void set_catalog(std::shared_ptr<const Catalog> catalog);
  void advance_clock(int64_t time);
  void add_pending(const Write& write, int64_t time);

  RowFiles& files_;
  ViewGraph graph_;
  EpochRules rules_;
  std::map<RelationId, StreamHistory> streams_;
  Snapshot snapshot_;  // Holds the only copy of each table's rows.
  Outboxes outboxes_{files_, graph_, snapshot_};
  std::map<RelationId, Change> pending_;
  std::map<RelationId, Epoch> written_at_;  // Of pending streams. A replay's epochs end later than the first run's.
  uint64_t pending_rows_ = 0;
  int64_t next_arrival_ = 0;
};

}  // namespace freshet
