// freshet.sources and freshet.sinks.

#include "engine/connectors/intake.h"
#include "engine/introspection/topics.h"
#include "engine/sessions/session_state.h"
#include "engine/system_relations.h"

namespace freshet::introspection {
namespace {

std::string_view state_name(const Relation& relation, const LinkStatus& status) {
  constexpr std::string_view kNames[] = {"starting", "running", "retrying", "finished"};
  return relation.connector->paused ? "paused" : kNames[static_cast<size_t>(status.state)];
}

/// An error may quote the other system, so it is for the owner alone.
void add_link(Listing& out, const Relation& relation, const LinkStatus& status) {
  out.add({{"name", shown_name(relation)},
           {"connector", relation.connector->name},
           {"state", state_name(relation, status)}});
  if (!status.last_error.empty() && out.viewer().rights().owns(relation.permissions)) {
    out.set({{"last_error", status.last_error}, {"last_error_at", status.last_error_at}});
  }
}

void list_sources(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    const Relation& relation = *object.relation;
    if (!relation.is_fed() || !out.viewer().may_inspect(relation)) continue;
    const LinkStatus status = current_session().engine.links.status(relation.id);
    const ConnectorProgress progress = source_progress(relation, out.snapshot());
    add_link(out, relation, status);
    out.set({{"position", unless_empty(status.place)},
             {"lag", status.lag},
             {"rows_read", progress.rows_read},
             {"dead_letters", progress.dead_letters}});
    if (!progress.loaded && state_name(relation, status) == "running") out.set({{"state", "loading"}});
  }
}

void list_sink(Listing& out, const Relation& sink) {
  const StreamStatus& outbox = out.snapshot().state(sink.sink->outbox).stream.status;
  const RelationState& state = out.snapshot().state(sink.id);
  add_link(out, sink, current_session().engine.links.status(sink.id));
  uint64_t lost = outbox.rows_late;
  for_each_error(state, [&](const std::vector<Value>& error) {
    lost += std::abs(error[3].as<int64_t>());  // Below 0 for the deletion of a row from before the sink.
    out.set({{"last_error", "partition_by failed for a row: " + std::string(error[1].as<String>().view())}});
    return true;
  });
  out.set({{"input", shown_name(*out.viewer().catalog().find(sink.sink->input))},
           {"delivered", outbox.rows_expired},
           {"lag", sink_backlog(sink, out.snapshot())},
           {"spooled_bytes", outbox.bytes_retained},
           {"lost", lost}});

  const SinkBlock block = block_of(sink, out.snapshot());
  if (block == SinkBlock::Failed) {
    out.set({{"state", "failed"},
             {"last_error", "the outbox reached spool_bytes, so rows are dropped until ALTER SINK ... RESUME"}});
  } else if (block != SinkBlock::None && !sink.connector->paused) {
    out.set({{"state", block == SinkBlock::Held ? "held" : "full"}});
  }
}

void list_sinks(Listing& out) {
  for (const auto& [id, relation] : out.viewer().catalog().relations()) {
    if (relation->sink && out.viewer().rights().owns(relation->permissions)) list_sink(out, *relation);
  }
}

constexpr Definition kDefinitions[] = {
    {14009, "sources",
     "name connector state position text, lag rows_read dead_letters int8, last_error text, last_error_at timestamptz",
     list_sources},
    {14010, "sinks",
     "name input connector state text, delivered lag spooled_bytes lost int8, last_error text, "
     "last_error_at timestamptz",
     list_sinks},
};

}  // namespace

Definitions link_relations() { return kDefinitions; }

}  // namespace freshet::introspection
