#pragma once

#include <atomic>
#include <list>

#include "executor/backfill/shown_rows.h"
#include "executor/outlet.h"
#include "executor/patterns/match.h"
#include "executor/row_expiry.h"
#include "executor/snapshot.h"
#include "executor/state/row_format.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// A maintained view: its operators, its rows and its errors.
class View : private Receiver {
 public:
  /// A view that is built in the background has a crew of its own, and keeps it.
  View(codegen::Compiler& compiler, std::shared_ptr<Crew> crew, RelationPtr relation);

  const Relation& relation() const { return *relation_; }
  Crew& crew() { return *crew_; }
  Dataflow& dataflow() { return dataflow_; }
  std::span<const Dataflow::Inlet> inlets() const { return dataflow_.inlets(); }

  /// Between epochs: takes a later definition, whose plan has the same operators.
  void redefine(RelationPtr relation);

  /// Operators call it now and then, so that a backfill can be stopped inside a long step.
  void check_with(std::function<void()> check) { context_.check_cancelled = std::move(check); }

  /// The inlets of the views that read this one.
  Outlet& readers() { return readers_; }

  void finish(const Step& step);

  /// Between steps: has its operators shed what they hold beyond the memory budget.
  void fit_budget();

  /// Publishes the progress of its patterns, as finishing `step` does.
  void publish_progress(const Step& step);

  /// For each column of the result that has a frontier, the least value that can still come.
  std::map<uint32_t, int64_t> bounds(const Step& step);

  RelationState state() const;

  /// Between epochs, for a sink, whose rows are the changes that it has yet to pass on.
  bool has_rows() const { return rows_.size() > 0; }
  std::vector<OrderedTable> take_rows();
  void add_rows(const Batch& rows);

  /// Between epochs: builds those of `indexes` that are new, and drops the ones that are not among them.
  void set_indexes(std::span<const Index> indexes);
  void add_index(const Index& index, std::span<const OrderedTable> parts);

  /// Between epochs: takes other values for the state_ttl and the retention that it was made with.
  void follow_options(const Relation& view);

  /// Between epochs, for an append-only view that continues another: has these `count` rows in place of its own.
  void adopt(std::vector<IndexedRows> parts, size_t count);
  void note_shown(OrderedTable entries) { shown_->set(std::move(entries)); }

  /// Names its tables in checkpoints.
  RelationId state_id() const { return planned_->built_as.value_or(planned_->id); }
  void save(Checkpoint& checkpoint);
  void load(CheckpointStore& store);

 private:
  /// An entry lies with the worker that has its row.
  struct IndexState {
    IndexState(Index definition, Crew& crew) : definition(std::move(definition)), entries(crew) {}

    Index definition;
    ShardedRows entries;
  };

  void push(Worker& worker, const Batch& batch) override;
  void show(Worker& worker, const Batch& batch);
  void count_rows_in_chunks();
  void append(const Worker& worker, const Batch& batch);
  void add_run(const Worker& worker, const Batch& batch);
  void index_row(const Worker& worker, Shard shard, const Batch& batch, size_t row, std::string& entry);
  void expire(const Worker& worker, const OrderedTable::Entry& stored);
  Step own(const Step& step);
  void record(const Worker& worker, const RowFailure& failure);

  const std::shared_ptr<Crew> crew_;
  const RelationPtr planned_;  // Operators point into it.
  RelationPtr relation_;
  RowFormat format_;
  std::vector<uint32_t> sharded_by_;
  ShardedRows rows_;
  std::atomic<size_t> rows_beyond_entries_ = 0;  // A chunk is one entry.
  std::list<IndexState> indexes_;
  ShardedRows errors_;
  FlowContext context_;
  Dataflow dataflow_;
  Outlet readers_;
  std::optional<RowExpiry> expiry_;
  std::optional<ShownRows> shown_;
  std::map<RelationId, Progress> unpublished_;
  std::vector<const MatchState*> matches_;
  int64_t match_watermark_ = kTimeInfinity;
};

}  // namespace freshet
