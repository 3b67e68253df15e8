#include "engine/statements/explain_analyze.h"

#include <fmt/core.h>

#include "executor/meters/flow_meters.h"

namespace freshet {
namespace {

std::string counted(int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string rows_text(int64_t count) { return counted(count, "row", "rows"); }
std::string time_text(int64_t nanos) { return fmt::format("{:.3f} ms", static_cast<double>(nanos) / 1e6); }

std::string figures_text(const OperatorFigures& figures, bool maintained) {
  using enum OperatorFigures::Part;
  if (figures.part == None) return "never ran";
  if (figures.part == Fused) return "fused into the operator above";
  std::string text = figures.part == Source
                         ? rows_text(figures.rows_out) + " out"
                         : fmt::format("{} in, {} out", rows_text(figures.rows_in), figures.rows_out);
  if (maintained && figures.part == Source) return text;  // An input is read once for all of its readers.
  text += "; " + time_text(figures.nanos);
  if (!maintained) return text + fmt::format("; {} bytes at most", figures.peak_bytes);
  if (!figures.keeps_state) return text;
  return text + fmt::format("; {}, {} bytes", counted(figures.entries, "entry", "entries"), figures.bytes);
}

PlanNotes notes_of(const FlowMeters& meters, bool maintained) {
  PlanNotes notes;
  for (const OperatorFigures& figures : meters.operators()) {
    notes.of_nodes.push_back({(maintained ? "live: " : "actual: ") + figures_text(figures, maintained)});
  }
  return notes;
}

}  // namespace

PlanNotes analyze_view(RelationId view, const Snapshot& snapshot) {
  const RelationState& state = snapshot.state(view);
  if (!state.meters) {
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                fmt::format("view \"{}\" is not running, so it has no figures", snapshot.catalog->find(view)->name))
        .with_hint("EXPLAIN VIEW shows its plan.");
  }
  PlanNotes notes = notes_of(*state.meters, true);
  notes.summary =
      fmt::format("Result: {} kept; {} to keep them; {} in all", rows_text(static_cast<int64_t>(state.view_rows)),
                  time_text(state.meters->result.total(&Account::Share::nanos)), time_text(state.meters->nanos()));
  return notes;
}

PlanNotes analyze_query(const plan::Node& root, Execution& execution) {
  FlowMeters meters(root, 1);
  Query query = execution.query;
  query.meters = &meters;
  const auto start = std::chrono::steady_clock::now();
  query.run(root, execution, [](const Batch& /*rows*/) {});
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
  PlanNotes notes = notes_of(meters, false);
  notes.summary = fmt::format("Result: {}; {} in all", rows_text(meters.result.total(&Account::Share::rows_in)),
                              time_text(time.count()));
  return notes;
}

}  // namespace freshet
