#pragma once

#include <map>
#include <unordered_map>

#include "executor/backfill/handover.h"
#include "executor/backfill/history.h"
#include "executor/backfill/journal.h"

namespace freshet {

/// All views, and what each reads. One thread at a time uses it.
class ViewGraph {
 public:
  ViewGraph(codegen::Compiler& compiler, ThreadPool& pool) : compiler_(compiler), crew_(std::make_shared<Crew>(pool)) {}

  /// Those that follow their inputs. One that is still being built may be missing.
  const std::map<RelationId, std::unique_ptr<View>>& views() const { return views_; }

  /// `snapshot` shows the relations as they are now.
  Outset outset(const Snapshot& snapshot) const { return {snapshot, progress_}; }

  /// A view that has run over the relations as they are now. Changes nothing else. `check` may throw to give up.
  std::unique_ptr<View> backfill(RelationPtr relation, const Snapshot& snapshot, const std::function<void()>& check);
  std::unique_ptr<View> load(RelationPtr relation, CheckpointStore& store);

  /// From now on the journal follows the inputs of its view, until that is added or removed.
  void add(std::shared_ptr<Journal> journal);

  /// From now on the view follows its inputs.
  void add(std::unique_ptr<View> view);

  /// Gives a view another state_ttl or retention, by which the next epoch goes.
  void follow_options(const Relation& view);

  /// Frees a view's state and cuts it off from its inputs. `view` has a plan that reads nothing. Its readers stay.
  const View& stop(const RelationPtr& view);

  /// Of two views, of which the second is to take the place of the first.
  Handover::Sides sides(RelationId old, RelationId next);

  /// The view that `relation` was built as takes its id and its readers. Returns all views that this changes.
  std::vector<View*> replace(const RelationPtr& relation, Handover& handover);

  /// For a relation of any kind that no view reads, or only views that go too.
  void remove(RelationId id);

  /// For a stream that was loaded, or for the clock. The next epoch visits the views that a move of the clock concerns.
  void set_watermark(const Relation& stream, int64_t watermark) {
    progress_[stream.id] = progress_at(stream, watermark);
  }

  /// Takes the changes through all views that depend on them, and returns those.
  std::vector<View*> run_epoch(std::span<const Change> changes);

 private:
  struct Readers {
    Outlet outlet;  // Of a stream or table; a view keeps its own.
    std::vector<RelationId> views;
  };

  struct Affected {
    std::vector<View*> views;  // Each after its inputs.
    std::vector<Journal*> journals;
  };

  Outlet& outlet_of(RelationId id);
  void attach(const Relation& reader, std::span<const Dataflow::Inlet> inlets);
  void detach(RelationId reader, std::span<const Dataflow::Inlet> inlets);
  void deepen(RelationId id, uint32_t depth);
  Affected affected_by(const std::vector<RelationId>& changed);
  Step step(bool last);
  void finish(const Affected& affected, bool last);

  codegen::Compiler& compiler_;
  std::shared_ptr<Crew> crew_;
  std::map<RelationId, std::unique_ptr<View>> views_;
  std::map<RelationId, std::shared_ptr<Journal>> journals_;
  std::unordered_map<RelationId, Readers> readers_;
  std::unordered_map<RelationId, uint32_t> depths_;  // That of a reader is greater than those of its inputs.
  ProgressMap progress_;
  int64_t clock_at_last_epoch_ = kTimeMinusInfinity;
};

}  // namespace freshet
