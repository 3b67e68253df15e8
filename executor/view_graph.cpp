#include "executor/view_graph.h"

#include <algorithm>
#include <set>
#include <utility>

#include "plan/timing.h"

namespace freshet {
namespace {

constexpr size_t kFewestViewsApart = 16;

/// Nothing waits for a view with no readers. Many with a small share each are better dealt out whole than split.
void finish_many(std::span<View* const> views, Crew& crew, const Step& step) {
  constexpr uint64_t kRowsLikeAView = 8;  // What one costs to finish if it has no rows.
  std::vector<View*> small;
  uint64_t work = 0;
  for (View* view : views) {
    const uint64_t rows = view->dataflow().rows_since_asked();
    if (rows < Crew::kRowsWorthSharing && view->readers().inlets().empty()) {
      small.push_back(view);
      work += rows + kRowsLikeAView;
    } else {
      view->finish(step);
    }
  }
  if (small.size() >= kFewestViewsApart && work >= Crew::kRowsWorthSharing) {
    crew.apart(small.size(), [&](size_t i) { small[i]->finish(step); });
  } else {
    for (View* view : small) view->finish(step);
  }
}

}  // namespace

std::unique_ptr<View> ViewGraph::backfill(RelationPtr relation, const Snapshot& snapshot,
                                          const std::function<void()>& check) {
  auto view = std::make_unique<View>(compiler_, crew_, std::move(relation));
  view->set_indexes(view->relation().indexes);
  view->check_with(check);
  read_history(*view, outset(snapshot), [&](uint64_t /*rows*/) { check(); });
  return view;
}

std::unique_ptr<View> ViewGraph::load(RelationPtr relation, CheckpointStore& store) {
  auto view = std::make_unique<View>(compiler_, crew_, std::move(relation));
  view->load(store);
  return view;
}

void ViewGraph::add(std::shared_ptr<Journal> journal) {
  attach(journal->relation(), journal->inlets());
  const RelationId id = journal->relation().id;
  journals_.emplace(id, std::move(journal));
}

void ViewGraph::add(std::unique_ptr<View> view) {
  const RelationId id = view->relation().id;
  if (const auto journal = journals_.extract(id)) detach(id, journal.mapped()->inlets());
  view->check_with([] {});
  view->publish_progress(step(true));
  attach(view->relation(), view->inlets());
  views_.emplace(id, std::move(view));
}

void ViewGraph::follow_options(const Relation& view) {
  if (const auto found = views_.find(view.id); found != views_.end()) found->second->follow_options(view);
  clock_at_last_epoch_ = kTimeMinusInfinity;
}

const View& ViewGraph::stop(const RelationPtr& view) {
  auto empty = std::make_unique<View>(compiler_, crew_, view);
  empty->set_indexes(view->indexes);
  empty->readers() = std::move(views_.at(view->id)->readers());
  Readers readers = std::move(readers_[view->id]);
  remove(view->id);
  add(std::move(empty));
  readers_[view->id] = std::move(readers);
  return *views_.at(view->id);
}

Handover::Sides ViewGraph::sides(RelationId old, RelationId next) {
  const auto side = [&](View& view) { return Handover::Side{view.state(), view.bounds(step(true))}; };
  return {side(*views_.at(old)), side(*views_.at(next)), !views_.at(old)->readers().inlets().empty()};
}

std::vector<View*> ViewGraph::replace(const RelationPtr& relation, Handover& handover) {
  const std::unique_ptr<View> old = std::move(views_.extract(relation->id).mapped());
  std::unique_ptr<View> next = std::move(views_.extract(relation->built_as.value()).mapped());
  for (const View* view : {old.get(), next.get()}) detach(view->relation().id, view->inlets());
  next->readers() = std::move(old->readers());
  handover.complete(*next);
  next->redefine(relation);
  add(std::move(next));
  Affected affected = affected_by({relation->id});
  finish(affected, true);
  return std::move(affected.views);
}

void ViewGraph::remove(RelationId id) {
  if (const auto journal = journals_.extract(id)) detach(id, journal.mapped()->inlets());
  if (const auto view = views_.extract(id)) detach(id, view.mapped()->inlets());
  readers_.erase(id);
  depths_.erase(id);
  progress_.erase(id);
}

std::vector<View*> ViewGraph::run_epoch(std::span<const Change> changes) {
  std::vector<RelationId> changed;
  for (const Change& change : changes) changed.push_back(change.relation->id);
  const int64_t clock = progress_[plan::kClockId].horizon;
  if (std::exchange(clock_at_last_epoch_, clock) != clock) changed.push_back(plan::kClockId);
  Affected affected = affected_by(changed);
  for (const Change& change : changes) {
    feed(change, outlet_of(change.relation->id), *crew_, progress_, kStepRowsPerWorker * crew_->size(),
         [&](uint64_t /*rows*/, bool more) {
           if (more) finish(affected, false);
         });
  }
  finish(affected, true);
  // Views that have had no input give up their share too.
  if (excess_of_caches() > 0) {
    for (const auto& [id, view] : views_) view->fit_budget();
  }
  return std::move(affected.views);
}

Outlet& ViewGraph::outlet_of(RelationId id) {
  const auto view = views_.find(id);
  return view != views_.end() ? view->second->readers() : readers_[id].outlet;
}

void ViewGraph::attach(const Relation& reader, std::span<const Dataflow::Inlet> inlets) {
  deepen(reader.id, 1);
  for (const Dataflow::Inlet& inlet : inlets) {
    outlet_of(inlet.scan->relation).add(inlet);
    readers_[inlet.scan->relation].views.push_back(reader.id);
    deepen(reader.id, depths_[inlet.scan->relation] + 1);
  }
  if (reader.state_ttl || reader.row_retention || plan::reads_clock(*reader.query)) {
    readers_[plan::kClockId].views.push_back(reader.id);
  }
}

void ViewGraph::detach(RelationId reader, std::span<const Dataflow::Inlet> inlets) {
  std::erase(readers_[plan::kClockId].views, reader);
  for (const Dataflow::Inlet& inlet : inlets) {
    const RelationId input = inlet.scan->relation;
    if (!readers_.contains(input)) continue;  // It was removed first.
    outlet_of(input).remove(inlets);
    std::erase(readers_[input].views, reader);
  }
}

void ViewGraph::deepen(RelationId id, uint32_t depth) {
  if (depths_[id] >= depth) return;
  depths_[id] = depth;
  if (const auto readers = readers_.find(id); readers != readers_.end()) {
    for (const RelationId reader : readers->second.views) deepen(reader, depth + 1);
  }
}

ViewGraph::Affected ViewGraph::affected_by(const std::vector<RelationId>& changed) {
  std::set<std::pair<uint32_t, RelationId>> reached;
  for (const RelationId id : changed) reached.emplace(depths_[id], id);
  Affected affected;
  // Readers lie deeper than what they read, so this walk meets all that it adds.
  for (const auto& [depth, id] : reached) {
    if (const auto view = views_.find(id); view != views_.end()) {
      affected.views.push_back(view->second.get());
    } else if (const auto journal = journals_.find(id); journal != journals_.end()) {
      affected.journals.push_back(journal->second.get());
    }
    if (const auto readers = readers_.find(id); readers != readers_.end()) {
      for (const RelationId reader : readers->second.views) reached.emplace(depths_[reader], reader);
    }
  }
  return affected;
}

Step ViewGraph::step(bool last) { return step_at(progress_, progress_[plan::kClockId].horizon, last); }

void ViewGraph::finish(const Affected& affected, bool last) {
  const Step ending = step(last);
  if (affected.views.size() >= kFewestViewsApart) {
    finish_many(affected.views, *crew_, ending);
  } else {
    for (View* view : affected.views) view->finish(ending);
  }
  for (Journal* journal : affected.journals) journal->finish(ending);
}

}  // namespace freshet
