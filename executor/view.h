#pragma once

#include <atomic>
#include <list>

#include "executor/dataflow.h"
#include "executor/patterns/match.h"
#include "executor/row_expiry.h"
#include "executor/snapshot.h"
#include "executor/state/row_format.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// A maintained view: its operators, its rows and its errors.
class View : private Receiver {
 public:
  View(codegen::Compiler& compiler, Crew& crew, RelationPtr relation);

  const Relation& relation() const { return *relation_; }
  Dataflow& dataflow() { return dataflow_; }

  /// The inlets of the views that read this one.
  std::vector<Dataflow::Inlet>& readers() { return readers_; }

  void finish(const Step& step);

  /// Between steps: has its operators shed what they hold beyond the memory budget.
  void fit_budget();

  RelationState state() const;

  /// Between epochs, for a sink, whose rows are the changes that it has yet to pass on.
  bool has_rows() const { return rows_.size() > 0; }
  std::vector<OrderedTable> take_rows();
  void add_rows(const Batch& rows);

  /// Between epochs: builds those of `indexes` that are new, and drops the ones that are not among them.
  void set_indexes(std::span<const Index> indexes);

  /// Between epochs: takes other values for the state_ttl and the retention that it was made with.
  void follow_options(const Relation& view);

  void save(Checkpoint& checkpoint);

  /// `step` has the progress of the view's inputs, and takes that of its patterns.
  void load(CheckpointStore& store, const Step& step);

 private:
  /// An entry lies with the worker that has its row.
  struct IndexState {
    IndexState(Index definition, Crew& crew) : definition(std::move(definition)), entries(crew) {}

    Index definition;
    ShardedRows entries;
  };

  void push(Worker& worker, const Batch& batch) override;
  void count_rows_in_chunks();
  void append(const Worker& worker, const Batch& batch);
  void index_row(const Worker& worker, Shard shard, const Batch& batch, size_t row, std::string& entry);
  void expire(const Worker& worker, const OrderedTable::Entry& stored);
  void note_match_watermark(const Step& step);
  void record(const Worker& worker, const RowFailure& failure);

  RelationPtr relation_;
  RowFormat format_;
  std::vector<uint32_t> sharded_by_;
  ShardedRows rows_;
  std::atomic<size_t> rows_beyond_entries_ = 0;  // A chunk is one entry.
  std::list<IndexState> indexes_;
  ShardedRows errors_;
  FlowContext context_;
  Dataflow dataflow_;
  std::vector<Dataflow::Inlet> readers_;
  std::optional<RowExpiry> expiry_;
  std::vector<const MatchState*> matches_;
  int64_t match_watermark_ = kTimeInfinity;
};

}  // namespace freshet
