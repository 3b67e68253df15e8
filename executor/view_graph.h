#pragma once

#include <map>
#include <unordered_map>

#include "executor/view.h"

namespace freshet {

/// What an epoch brings to one stream or table.
struct Change {
  RelationPtr relation;
  std::vector<Piece> pieces;
  int64_t watermark = kTimeMinusInfinity;  ///< After all of them.
};

/// The horizon of a relation at a watermark.
Progress progress_at(const Relation& relation, int64_t watermark);

/// All views, and what each reads. One thread at a time uses it.
class ViewGraph {
 public:
  ViewGraph(codegen::Compiler& compiler, ThreadPool& pool) : compiler_(compiler), crew_(pool) {}

  const std::map<RelationId, std::unique_ptr<View>>& views() const { return views_; }

  /// A view that has run over the relations as they are now, which `snapshot` shows. Changes nothing else.
  std::unique_ptr<View> backfill(RelationPtr relation, const Snapshot& snapshot);
  std::unique_ptr<View> load(RelationPtr relation, CheckpointStore& store);

  /// From now on the view follows its inputs.
  void add(std::unique_ptr<View> view);

  /// Gives a view another state_ttl or retention, by which the next epoch goes.
  void follow_options(const Relation& view);

  /// Frees a view's state and cuts it off from its inputs. `view` has a plan that reads nothing. Its readers stay.
  const View& stop(const RelationPtr& view);

  /// For a relation of any kind that no view reads.
  void remove(RelationId id);

  /// For a stream that was loaded, or for the clock. The next epoch visits the views that a move of the clock concerns.
  void set_watermark(const Relation& stream, int64_t watermark) {
    progress_[stream.id] = progress_at(stream, watermark);
  }

  /// Takes the changes through all views that depend on them, and returns those.
  std::vector<View*> run_epoch(std::span<const Change> changes);

 private:
  using ProgressMap = std::unordered_map<RelationId, Progress>;

  struct Readers {
    std::vector<Dataflow::Inlet> inlets;  // Of a stream or table; a view keeps its own.
    std::vector<RelationId> views;
  };

  std::vector<Dataflow::Inlet>& inlets_of(RelationId id);
  std::vector<View*> affected_views(std::span<const Change> changes);
  void feed(const Change& change, std::span<const Dataflow::Inlet> inlets, std::span<View* const> views,
            ProgressMap& progress);
  Step step(ProgressMap& progress, bool last);
  void finish(std::span<View* const> views, ProgressMap& progress, bool last);

  codegen::Compiler& compiler_;
  Crew crew_;
  std::map<RelationId, std::unique_ptr<View>> views_;  // By id, so each comes after its inputs.
  std::unordered_map<RelationId, Readers> readers_;
  ProgressMap progress_;
  int64_t clock_at_last_epoch_ = kTimeMinusInfinity;
};

}  // namespace freshet
