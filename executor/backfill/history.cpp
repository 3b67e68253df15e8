#include "executor/backfill/history.h"

#include <algorithm>
#include <map>

#include "executor/backfill/needed_history.h"
#include "executor/state/versions.h"

namespace freshet {
namespace {

/// A backfill with a rate takes this many steps a second.
constexpr int64_t kPacedStepsPerSecond = 10;

uint64_t rows_in(const Relation& input, const Snapshot& snapshot) {
  const RelationState& state = snapshot.state(input.id);
  if (input.is_view()) return state.view_rows;
  if (input.kind == RelationKind::Table) return state.rows.front().rows.size();
  const StreamStatus& status = state.stream.status;
  const uint64_t retained = status.rows_accepted - status.rows_expired;
  if (!input.versions_of || status.rows_expired == 0) return retained;
  return retained + state.stream.ended_keys.size() + rows_in(*snapshot.catalog->find(*input.versions_of), snapshot);
}

}  // namespace

uint64_t history_rows(const Relation& view, const Snapshot& snapshot) {
  std::set<RelationId> inputs;
  for (const plan::Scan* scan : scans_of_history(view, *snapshot.catalog)) inputs.insert(scan->relation);
  uint64_t rows = 0;
  for (const RelationId id : inputs) rows += rows_in(*snapshot.catalog->find(id), snapshot);
  return rows;
}

void read_history(View& view, Outset outset, const std::function<void(uint64_t rows)>& read) {
  const Relation& relation = view.relation();
  if (relation.sink && !relation.sink->snapshot) return;
  const Snapshot& snapshot = outset.snapshot;
  const std::set<const plan::Scan*> scans = scans_of_history(relation, *snapshot.catalog);
  std::map<RelationId, std::vector<Dataflow::Inlet>> inputs;
  for (const Dataflow::Inlet& inlet : view.inlets()) {
    if (scans.contains(inlet.scan)) inputs[inlet.scan->relation].push_back(inlet);
  }
  uint64_t step_rows = kStepRowsPerWorker * view.crew().size();
  if (relation.build && relation.build->rows_per_second) {
    step_rows = std::min<uint64_t>(step_rows, *relation.build->rows_per_second / kPacedStepsPerSecond + 1);
  }
  const int64_t now = outset.progress[plan::kClockId].horizon;
  view.dataflow().push_constants();

  // The rows of tables and views come in no order of time, so all watermarks wait until those are in. A stream's then
  // moves as its history is read, which keeps the state of windows as small as it is in live running.
  ProgressMap progress;
  const auto pushed = [&](uint64_t rows, bool more) {
    read(rows);
    if (more) view.finish(step_at(progress, now, false));
  };
  for (const auto& [id, inlets] : inputs) {
    const Relation& input = *snapshot.catalog->find(id);
    if (input.kind == RelationKind::Stream) continue;
    uint64_t rows = 0;
    read_rows(input, snapshot.state(id).rows, {}, {wanted_columns(inlets, input.columns.size())},
              [&](const Batch& batch) {
                for (const Dataflow::Inlet& inlet : inlets) inlet.push(view.crew().first(), batch);
                if ((rows += batch.size) >= step_rows) pushed(std::exchange(rows, 0), true);
                return true;
              });
    pushed(rows, false);
  }
  for (const auto& [id, inlets] : inputs) {
    const RelationPtr stream = snapshot.catalog->find(id);
    if (stream->kind != RelationKind::Stream) continue;
    feed({stream, pieces_from_start(snapshot, *stream), snapshot.state(id).stream.status.watermark}, Outlet(inlets),
         view.crew(), progress, step_rows, pushed);
  }
  view.finish(step_at(outset.progress, now, true));
}

}  // namespace freshet
