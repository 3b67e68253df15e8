#include "engine/introspection/monitoring/relation_figures.h"

#include <set>

#include "engine/connectors/intake.h"
#include "engine/engine.h"
#include "engine/introspection/watermarks.h"
#include "engine/system_relations.h"
#include "executor/meters/flow_meters.h"

namespace freshet::introspection {
namespace {

using enum MeasureName::Type;
using F = RelationFigures;

constexpr std::string_view kFreshness = "Time from a commit's arrival until it shows here, in the last minute or two.";

constexpr Measure<F> kMeasures[] = {
    {&F::rows_in, {"rows_in", Int8, "rows_in_total", "Changes that were written to it, or that it read."}},
    {&F::rows_out, {"rows_out", Int8, "rows_out_total", "Changes that it passed on, or that a sink delivered."}},
    {&F::late_rows, {"late_rows", Int8, "late_rows_total", "Rows that came behind the horizon."}},
    {&F::dead_letters, {"dead_letters", Int8, "dead_letters_total", "Records that a source or a COPY set aside."}},
    {&F::errors, {"errors", Int8, "failed_rows", "Distinct rows that have failed in a view and are left out."}},
    {&F::stopped, {"stopped", Int8, "stopped", "1 if a view or sink has passed a quota and is no longer maintained."}},
    {&F::state_bytes, {"state_bytes", Int8, "state_bytes", "Size of all that it keeps, in memory or on disk."}},
    {&F::state_entries, {"state_entries", Int8, "state_entries", "Entries that a view's operators keep."}},
    {&F::partial_matches, {"partial_matches", Int8, "partial_matches", "Keys that have an undecided match."}},
    {&F::source_lag, {"source_lag", Int8, "source_lag", "Records, or bytes of PostgreSQL's log, still to be read."}},
    {&F::sink_backlog, {"sink_backlog", Int8, "sink_backlog", "Changes that a sink has yet to deliver."}},
    {&F::sink_spooled_bytes, {"sink_spooled_bytes", Int8, "sink_spooled_bytes", "Size of a sink's outbox."}},
    {&F::sink_dropped_rows,
     {"sink_dropped_rows", Int8, "sink_dropped_rows_total", "Rows that a sink dropped because its outbox was full."}},
    {&F::connector_failing,
     {"connector_failing", Int8, "connector_failing", "1 while a source or sink is retrying or has failed."}},
    {&F::cpu_seconds, {"cpu_seconds", Float8, "cpu_seconds_total", "Time that workers spent on a view."}},
    {&F::write_wait_seconds,
     {"write_wait_seconds", Float8, "write_wait_seconds_total", "Time that its writers waited for their commits."}},
    {&F::skew, {"skew", Float8, "skew_ratio", "Recent rows of the worker that owns the most, over the mean."}},
    {&F::hottest_key_share,
     {"hottest_key_share", Float8, "hottest_key_ratio", "Share of an operator's recent rows that one key has."}},
    {&F::freshness_p50, {"freshness_p50", Float8, "freshness_seconds", kFreshness, "0.5"}},
    {&F::freshness_p95, {"freshness_p95", Float8, "freshness_seconds", kFreshness, "0.95"}},
    {&F::freshness_p99, {"freshness_p99", Float8, "freshness_seconds", kFreshness, "0.99"}},
    {&F::watermark_lag_seconds,
     {"watermark_lag_seconds", Float8, "watermark_lag_seconds", "How far the watermark is behind the clock."}},
};

void add_freshness(F& figures, const LatencyHistogram& freshness) {
  figures.freshness_p50 = freshness.percentile(0.5);
  figures.freshness_p95 = freshness.percentile(0.95);
  figures.freshness_p99 = freshness.percentile(0.99);
}

void add_written(F& figures, const Relation& relation, const Snapshot& snapshot, Engine& engine) {
  const CommitMeter::Written written = engine.coordinator.meter().written(written_id(relation));
  figures.rows_in = figures.rows_out = written.rows;
  if (relation.kind == RelationKind::Stream || relation.versions) {
    const StreamStatus& status = snapshot.state(written_id(relation)).stream.status;
    figures.rows_in = status.rows_accepted + status.rows_late;
    figures.rows_out = status.rows_accepted;
    figures.late_rows = status.rows_late;
    figures.state_bytes = status.bytes_retained + (relation.versions ? snapshot.state(relation.id).bytes() : 0);
  }
  figures.dead_letters = engine.coordinator.meter().written(relation.id).set_aside +
                         (relation.is_fed() ? source_progress(relation, snapshot).dead_letters : 0);
  figures.write_wait_seconds = std::chrono::duration<double>(written.waited).count();
  add_freshness(figures, written.freshness);
}

/// Of the operator's input that is worst off.
void add_keys(F& figures, const FlowMeters& meters) {
  for (const KeySampler& sampler : meters.samplers()) {
    const KeySketch sketch = sampler.sketch();
    figures.skew = std::max(figures.skew, sketch.skew());
    for (const KeySketch::Key& key : sketch.hottest(1)) {
      figures.hottest_key_share = std::max(figures.hottest_key_share, Figure(key.rows / sketch.rows()));
    }
  }
}

void add_dataflow(F& figures, const RelationState& state) {
  if (!state.meters) return;
  const FlowMeters& meters = *state.meters;
  figures.rows_in = meters.rows_scanned();
  figures.rows_out = meters.result.total(&Account::Share::rows_in);
  figures.cpu_seconds = static_cast<double>(meters.nanos()) / 1e9;
  figures.state_entries = state.state_entries;
  if (!state.matches.empty()) figures.partial_matches = meters.partial_matches.get();
  size_t errors = 0;
  for (const OrderedTable& part : state.errors) errors += part.size();
  figures.errors = errors;
  add_keys(figures, meters);
}

/// A commit shows in all views at once, so a view is as fresh as the commits to all that it reads.
LatencyHistogram freshness_of(const Relation& view, const Catalog& catalog, const CommitMeter& meter) {
  std::set<RelationId> written;
  for (const RelationPtr& input : upstream_relations(*view.query, catalog)) written.insert(written_id(*input));
  LatencyHistogram all;
  for (const RelationId id : written) all.merge(meter.written(id).freshness);
  return all;
}

void add_sink(F& figures, const Relation& sink, const Snapshot& snapshot) {
  const StreamStatus& outbox = snapshot.state(sink.sink->outbox).stream.status;
  figures.rows_out = outbox.rows_expired;
  figures.sink_backlog = sink_backlog(sink, snapshot);
  figures.sink_spooled_bytes = outbox.bytes_retained;
  figures.sink_dropped_rows = outbox.rows_late;
  if (block_of(sink, snapshot) == SinkBlock::Failed) figures.connector_failing = 1;
}

}  // namespace

std::span<const Measure<RelationFigures>> relation_measures() { return kMeasures; }

std::vector<const Relation*> watched_relations(const Viewer& viewer) {
  std::vector<const Relation*> relations;
  for (const Class& object : viewer.relations()) {
    const Relation& relation = *object.relation;
    if (relation.is_stored() && relation.schema_name != kSystemSchema && viewer.may_inspect(relation)) {
      relations.push_back(&relation);
    }
  }
  for (const auto& [id, relation] : viewer.catalog().relations()) {
    if (relation->sink && viewer.rights().owns(relation->permissions)) relations.push_back(relation.get());
  }
  return relations;
}

std::string_view watched_kind(const Relation& relation) {
  return kind_name(relation.is_view() ? RelationKind::View : relation.kind);
}

RelationFigures figures_of(const Relation& relation, const Snapshot& snapshot, Engine& engine) {
  F figures;
  if (relation.query) figures.stopped = relation.stopped.empty() ? 0 : 1;
  if (relation.build || !relation.stopped.empty()) return figures;
  figures.state_bytes = snapshot.state(relation.id).bytes();
  if (relation.query) {
    add_dataflow(figures, snapshot.state(relation.id));
  } else {
    add_written(figures, relation, snapshot, engine);
  }
  if (relation.is_view()) add_freshness(figures, freshness_of(relation, *snapshot.catalog, engine.coordinator.meter()));
  if (relation.connector) {
    const LinkStatus status = engine.links.status(relation.id);
    figures.connector_failing = status.state == LinkStatus::State::Retrying && !relation.connector->paused ? 1 : 0;
    if (relation.is_fed()) figures.source_lag = status.lag;
  }
  if (relation.sink) add_sink(figures, relation, snapshot);
  if (const auto mark = watermark_of(relation, snapshot);
      mark && mark->time != kTimeMinusInfinity && mark->time != kTimeInfinity) {
    figures.watermark_lag_seconds =
        (static_cast<double>(engine.coordinator.now()) - static_cast<double>(mark->time)) / 1e6;
  }
  return figures;
}

}  // namespace freshet::introspection
