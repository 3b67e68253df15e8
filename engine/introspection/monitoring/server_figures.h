#pragma once

#include "engine/introspection/monitoring/measure.h"

namespace freshet {
class Engine;
}

namespace freshet::introspection {

struct ServerFigures {
  Figure uptime_seconds;
  Figure writes_refused;
  Figure connections;
  Figure commits;
  Figure epochs;
  Figure commits_waiting;
  Figure commit_wait_seconds;
  Figure checkpoints;
  Figure checkpoint_age_seconds;
  Figure checkpoint_duration_seconds;
  Figure replay_bytes;
  Figure memory_budget_bytes;
  Figure memory_held_bytes;
  Figure resident_bytes;
  Figure cache_hits;
  Figure cache_misses;
  Figure rocksdb_stall_seconds;
  Figure disk_log_bytes;
  Figure disk_rows_bytes;
  Figure disk_checkpoint_bytes;
  Figure disk_free_bytes;
};

std::span<const Measure<ServerFigures>> server_measures();

/// They name no object, so every role may see them. It waits for no epoch and no checkpoint.
ServerFigures figures_of(Engine& engine);

}  // namespace freshet::introspection
