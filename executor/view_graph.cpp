#include "executor/view_graph.h"

#include <algorithm>
#include <set>
#include <utility>

#include "executor/state/versions.h"

namespace freshet {
namespace {

/// Bounds what operators gather between two exchanges, and makes the waits at them rare.
constexpr uint64_t kStepRowsPerWorker = 65'536;

bool reads_clock(const plan::Node& node) {
  bool found = std::holds_alternative<plan::ClockFilter>(node.op);
  for (const plan::Frontier& frontier : node.properties.frontiers) {
    plan::walk(frontier.bound, [&](const plan::Expr& part) {
      found |= part.kind == plan::Expr::Kind::Watermark && part.index == plan::kClockId;
    });
  }
  return found || std::ranges::any_of(node.inputs, reads_clock);
}

}  // namespace

Progress progress_at(const Relation& relation, int64_t watermark) {
  return {watermark, relation.event_time ? relation.event_time->horizon_at(watermark) : watermark};
}

std::unique_ptr<View> ViewGraph::backfill(RelationPtr relation, const Snapshot& snapshot) {
  auto view = std::make_unique<View>(compiler_, crew_, std::move(relation));
  if (const auto& sink = view->relation().sink; sink && !sink->snapshot) return view;
  const std::array views{view.get()};
  view->dataflow().push_constants();

  // The rows of tables and views come in no order of time, so all watermarks wait until those are in. A stream's then
  // moves as its history is read, which keeps the state of windows as small as it is in live running.
  ProgressMap progress;
  std::map<RelationId, std::vector<Dataflow::Inlet>> streams;
  for (const Dataflow::Inlet& inlet : view->dataflow().inlets()) {
    const Relation& input = *snapshot.catalog->find(inlet.scan->relation);
    if (input.kind == RelationKind::Stream) {
      streams[input.id].push_back(inlet);
      continue;
    }
    uint64_t rows = 0;
    const RowRequest request{wanted_columns({&inlet, 1}, input.columns.size())};
    read_rows(input, snapshot.state(input.id).rows, {}, request, [&](const Batch& batch) {
      inlet.push(crew_.first(), batch);
      if ((rows += batch.size) >= kStepRowsPerWorker) {
        finish(views, progress, false);
        rows = 0;
      }
      return true;
    });
  }
  for (const auto& [id, inlets] : streams) {
    const RelationPtr stream = snapshot.catalog->find(id);
    feed({stream, pieces_from_start(snapshot, *stream), snapshot.state(id).stream.status.watermark}, inlets, views,
         progress);
  }
  finish(views, progress_, true);
  return view;
}

std::unique_ptr<View> ViewGraph::load(RelationPtr relation, CheckpointStore& store) {
  auto view = std::make_unique<View>(compiler_, crew_, std::move(relation));
  view->load(store, step(progress_, true));
  return view;
}

void ViewGraph::add(std::unique_ptr<View> view) {
  const RelationId id = view->relation().id;
  for (const Dataflow::Inlet& inlet : view->dataflow().inlets()) {
    inlets_of(inlet.scan->relation).push_back(inlet);
    readers_[inlet.scan->relation].views.push_back(id);
  }
  if (const Relation& relation = view->relation();
      relation.state_ttl || relation.row_retention || reads_clock(*relation.query)) {
    readers_[plan::kClockId].views.push_back(id);
  }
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

void ViewGraph::remove(RelationId id) {
  readers_.erase(id);
  progress_.erase(id);
  const auto view = views_.extract(id);
  if (view.empty()) return;
  std::erase(readers_[plan::kClockId].views, id);
  for (const Dataflow::Inlet& inlet : view.mapped()->dataflow().inlets()) {
    const RelationId input = inlet.scan->relation;
    std::erase_if(inlets_of(input), [&](const Dataflow::Inlet& other) { return other.receiver == inlet.receiver; });
    std::erase(readers_[input].views, id);
  }
}

std::vector<View*> ViewGraph::run_epoch(std::span<const Change> changes) {
  std::vector<View*> views = affected_views(changes);
  for (const Change& change : changes) feed(change, inlets_of(change.relation->id), views, progress_);
  finish(views, progress_, true);
  // Views that have had no input give up their share too.
  if (excess_of_caches() > 0) {
    for (const auto& [id, view] : views_) view->fit_budget();
  }
  return views;
}

std::vector<Dataflow::Inlet>& ViewGraph::inlets_of(RelationId id) {
  const auto view = views_.find(id);
  return view != views_.end() ? view->second->readers() : readers_[id].inlets;
}

std::vector<View*> ViewGraph::affected_views(std::span<const Change> changes) {
  std::set<RelationId> reached;
  for (const Change& change : changes) reached.insert(change.relation->id);
  const int64_t clock = progress_[plan::kClockId].horizon;
  if (std::exchange(clock_at_last_epoch_, clock) != clock) reached.insert(plan::kClockId);
  std::vector<View*> views;
  // Readers have greater ids than what they read, so this walk meets all that it adds.
  for (const RelationId id : reached) {
    if (const auto view = views_.find(id); view != views_.end()) views.push_back(view->second.get());
    if (const auto readers = readers_.find(id); readers != readers_.end()) {
      reached.insert(readers->second.views.begin(), readers->second.views.end());
    }
  }
  return views;
}

void ViewGraph::feed(const Change& change, std::span<const Dataflow::Inlet> inlets, std::span<View* const> views,
                     ProgressMap& progress) {
  const Relation& relation = *change.relation;
  const Progress goal = progress_at(relation, change.watermark);
  const std::span<const Piece> pieces = inlets.empty() ? std::span<const Piece>() : change.pieces;
  const std::vector<bool> wanted = wanted_columns(inlets, relation.columns.size());

  // From each piece on, the least time to come. It stays finite, since an infinite watermark ends the input.
  std::vector<int64_t> least_to_come(pieces.size() + 1, kTimeInfinity - 1);
  for (size_t i = pieces.size(); i-- > 0;) least_to_come[i] = std::min(least_to_come[i + 1], pieces[i].min_time);

  for (size_t end = 0; end < pieces.size();) {
    std::atomic<size_t> next = end;
    uint64_t rows = 0;
    while (end < pieces.size() && rows < kStepRowsPerWorker * crew_.size()) rows += pieces[end++].rows;
    crew_.each(rows * inlets.size(), [&](Worker& worker) {
      for (size_t i = next++; i < end; i = next++) {
        const Scratch scratch(worker);
        const Batch batch = pieces[i].read(relation, wanted, *scratch);
        for (const Dataflow::Inlet& inlet : inlets) inlet.push(worker, batch);
      }
    });
    if (end == pieces.size()) break;
    for (const auto mark : {&Progress::watermark, &Progress::horizon}) {
      int64_t& reached = progress[relation.id].*mark;
      reached = std::max(reached, std::min(goal.*mark, least_to_come[end]));
    }
    finish(views, progress, false);
  }
  progress[relation.id] = goal;
}

Step ViewGraph::step(ProgressMap& progress, bool last) {
  return {.last = last,
          .progress = [&progress](RelationId id) { return progress[id]; },
          .publish = [&progress](RelationId id, Progress reached) { progress[id] = reached; },
          .now = progress_[plan::kClockId].horizon};
}

void ViewGraph::finish(std::span<View* const> views, ProgressMap& progress, bool last) {
  const Step ending = step(progress, last);
  for (View* view : views) view->finish(ending);
}

}  // namespace freshet
