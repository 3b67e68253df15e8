#pragma once

#include "engine/introspection/monitoring/measure.h"

namespace freshet {
class Engine;
}

namespace freshet::introspection {

struct RelationFigures {
  Figure rows_in;
  Figure rows_out;
  Figure late_rows;
  Figure dead_letters;
  Figure errors;
  Figure stopped;
  Figure state_bytes;
  Figure state_entries;
  Figure partial_matches;
  Figure source_lag;
  Figure sink_backlog;
  Figure sink_spooled_bytes;
  Figure sink_dropped_rows;
  Figure connector_failing;
  Figure cpu_seconds;
  Figure write_wait_seconds;
  Figure skew;
  Figure hottest_key_share;
  Figure freshness_p50;
  Figure freshness_p95;
  Figure freshness_p99;
  Figure watermark_lag_seconds;
};

std::span<const Measure<RelationFigures>> relation_measures();

/// The streams, tables, views and sinks whose figures the role may see.
std::vector<const Relation*> watched_relations(const Viewer& viewer);

/// Of one of those. Both kinds of maintained view are "view".
std::string_view watched_kind(const Relation& relation);

/// Reads counters only: it waits for no epoch, and visits no row.
RelationFigures figures_of(const Relation& relation, const Snapshot& snapshot, Engine& engine);

}  // namespace freshet::introspection
