// freshet.server, freshet.activity, freshet.edges and freshet.hot_keys, and the metrics that match the first two.

#include "engine/introspection/monitoring/monitoring.h"

#include <set>

#include "engine/engine.h"
#include "engine/failed_rows.h"
#include "engine/introspection/monitoring/relation_figures.h"
#include "engine/introspection/monitoring/server_figures.h"
#include "engine/introspection/topics.h"
#include "engine/sessions/session_state.h"
#include "engine/system_relations.h"
#include "executor/meters/flow_meters.h"

namespace freshet::introspection {
namespace {

/// The cause may name the server's files.
void list_server(Listing& out) {
  Engine& engine = current_session().engine;
  out.add({});
  if (const std::optional<Error> refusal = engine.refusal(); refusal && out.viewer().rights().is_superuser()) {
    out.set({{"refusal", refusal->message}});
  }
  set_figures(out, server_measures(), figures_of(engine));
}

void list_activity(Listing& out) {
  for (const Relation* relation : watched_relations(out.viewer())) {
    if (!out.wanted()) return;
    out.add({{"name", shown_name(*relation)}, {"kind", watched_kind(*relation)}});
    set_figures(out, relation_measures(), figures_of(*relation, out.snapshot(), current_session().engine));
  }
}

std::set<RelationId> inputs_of(const Relation& reader, const Catalog& catalog) {
  std::set<RelationId> inputs;
  if (reader.query) {
    for (const RelationId id : plan::scanned_relations(*reader.query)) {
      inputs.insert(catalog.find(id)->versions_of.value_or(id));
    }
  } else if (const RelationPtr origin = catalog.find(reader.late_rows_of.value_or(0))) {
    inputs.insert(origin->versions_of.value_or(origin->id));
  }
  return inputs;
}

void list_edges(Listing& out) {
  const Catalog& catalog = out.viewer().catalog();
  for (const Relation* reader : watched_relations(out.viewer())) {
    for (const RelationId id : inputs_of(*reader, catalog)) {
      const Relation& input = *catalog.find(id);
      if (out.viewer().rights().may_see(input))
        out.add({{"input", shown_name(input)}, {"reader", shown_name(*reader)}});
    }
  }
}

/// Keys come from a view's inputs, which its readers may have no right to.
void list_hot_keys(Listing& out) {
  constexpr size_t kKeysShown = 10;
  for (const Relation* view : watched_relations(out.viewer())) {
    if (!view->query || view->build || !may_see_inputs(*view, out.viewer().catalog(), out.viewer().rights())) continue;
    const std::shared_ptr<const FlowMeters>& meters = out.snapshot().state(view->id).meters;
    if (!meters) continue;
    for (const KeySampler& sampler : meters->samplers()) {
      const KeySketch sketch = sampler.sketch();
      for (const KeySketch::Key& key : sketch.hottest(kKeysShown)) {
        out.add({{"view_name", shown_name(*view)},
                 {"operator", sampler.place()},
                 {"key", key.text},
                 {"share", Value::of(TypeId::Float64, key.rows / sketch.rows())},
                 {"rows", std::llround(key.rows)}});
      }
    }
  }
}

}  // namespace

Definitions monitoring_relations() {
  static const std::string kServerColumns = columns_of("refusal text", server_measures());
  static const std::string kActivityColumns = columns_of("name kind text", relation_measures());
  static const Definition kDefinitions[] = {
      {14020, "server", kServerColumns, list_server},
      {14021, "activity", kActivityColumns, list_activity},
      {14022, "edges", "input reader text", list_edges},
      {14023, "hot_keys", "view_name operator key text, share float8, rows int8", list_hot_keys},
  };
  return kDefinitions;
}

std::string metrics_text() {
  Engine& engine = current_session().engine;
  const SnapshotPtr snapshot = latest_snapshot();
  const auto viewer = Viewer::of(snapshot->catalog);
  std::vector<Labelled<RelationFigures>> relations;
  for (const Relation* relation : watched_relations(*viewer)) {
    // The schema is a label of its own, since a name may hold a dot and no two series may be alike.
    std::string labels;
    append_label(labels, "schema", relation->schema_name);
    append_label(labels, "name", relation->name);
    append_label(labels, "kind", watched_kind(*relation));
    relations.push_back({std::move(labels), figures_of(*relation, *snapshot, engine)});
  }
  std::string text;
  append_metrics(text, server_measures(), {{"", figures_of(engine)}});
  append_metrics(text, relation_measures(), relations);
  return text;
}

}  // namespace freshet::introspection
