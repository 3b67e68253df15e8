#include "engine/introspection/monitoring/server_figures.h"

#include <unistd.h>

#include <fstream>

#include "engine/engine.h"
#include "storage/memory_budget.h"

namespace freshet::introspection {
namespace {

namespace fs = std::filesystem;
using enum MeasureName::Type;
using F = ServerFigures;

constexpr Measure<F> kMeasures[] = {
    {&F::uptime_seconds, {"uptime_seconds", Float8, "uptime_seconds", "Time since recovery ended."}},
    {&F::writes_refused, {"writes_refused", Int8, "writes_refused", "1 while new data is refused."}},
    {&F::connections, {"connections", Int8, "connections", "Sessions of both protocols."}},
    {&F::commits, {"commits", Int8, "commits_total", "Transactions and polls of sources that were committed."}},
    {&F::epochs, {"epochs", Int8, "epochs_total", "Runs through the views that commits shared."}},
    {&F::commits_waiting, {"commits_waiting", Int8, "commits_waiting", "Writers and sources that wait for a commit."}},
    {&F::commit_wait_seconds,
     {"commit_wait_seconds", Float8, "commit_wait_seconds_total", "Time that writers and sources waited for commits."}},
    {&F::checkpoints, {"checkpoints", Int8, "checkpoints_total", "Checkpoints written."}},
    {&F::checkpoint_age_seconds,
     {"checkpoint_age_seconds", Float8, "checkpoint_age_seconds", "Time since the last checkpoint, or the start."}},
    {&F::checkpoint_duration_seconds,
     {"checkpoint_duration_seconds", Float8, "checkpoint_duration_seconds", "Time that the last checkpoint took."}},
    {&F::replay_bytes, {"replay_bytes", Int8, "replay_bytes", "Input since the last checkpoint began."}},
    {&F::memory_budget_bytes, {"memory_budget_bytes", Int8, "memory_budget_bytes", "The memory budget."}},
    {&F::memory_held_bytes, {"memory_held_bytes", Int8, "memory_held_bytes", "Memory that counts against the budget."}},
    {&F::resident_bytes, {"resident_bytes", Int8, "resident_bytes", "Resident memory of the process."}},
    {&F::cache_hits, {"cache_hits", Int8, "cache_hits_total", "Pages of state that were found in memory."}},
    {&F::cache_misses, {"cache_misses", Int8, "cache_misses_total", "Pages of state that were read from RocksDB."}},
    {&F::rocksdb_stall_seconds,
     {"rocksdb_stall_seconds", Float8, "rocksdb_stall_seconds_total", "Time for which RocksDB held writes back."}},
    {&F::disk_log_bytes, {"disk_log_bytes", Int8, "disk_log_bytes", "Size of the log."}},
    {&F::disk_rows_bytes, {"disk_rows_bytes", Int8, "disk_rows_bytes", "Size of retained rows and staged writes."}},
    {&F::disk_checkpoint_bytes,
     {"disk_checkpoint_bytes", Int8, "disk_checkpoint_bytes", "Size of checkpoints and spilled state."}},
    {&F::disk_free_bytes, {"disk_free_bytes", Int8, "disk_free_bytes", "Free space on the data folder's disk."}},
};

double seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }
double seconds_of_micros(int64_t micros) { return seconds(std::chrono::microseconds(micros)); }

// A failing disk or a lack of descriptors costs a scrape only the figures that it hides.

Figure resident_bytes() {
  int64_t all_pages = 0;
  int64_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> all_pages >> resident_pages)) return std::nullopt;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

Figure bytes_in(const fs::path& folder) {
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end; file.increment(error)) {
    std::error_code gone;
    if (const uintmax_t size = file->file_size(gone); !gone) total += size;
  }
  return error ? Figure() : Figure(total);
}

void add_disk(F& figures, const DataFolder& folder) {
  figures.disk_log_bytes = bytes_in(folder.log());
  figures.disk_rows_bytes = bytes_in(folder.rows());
  figures.disk_checkpoint_bytes = bytes_in(folder.checkpoints());
  std::error_code error;
  if (const fs::space_info disk = fs::space(folder.log(), error); !error) figures.disk_free_bytes = disk.available;
}

void add_commits(F& figures, Engine& engine) {
  const CommitMeter::Totals totals = engine.coordinator.meter().totals();
  figures.commits = totals.commits;
  figures.epochs = totals.epochs;
  figures.commits_waiting = totals.waiting;
  figures.commit_wait_seconds = seconds(totals.waited);
  figures.writes_refused = engine.refusal() ? 1 : 0;
}

void add_checkpoints(F& figures, Engine& engine) {
  const Checkpointer::Statistics last = engine.checkpointer.statistics();
  figures.checkpoints = last.count;
  figures.checkpoint_age_seconds = seconds_of_micros(system_time() - std::max(last.finished_at, engine.started));
  if (last.count > 0) figures.checkpoint_duration_seconds = seconds_of_micros(last.duration_micros);
  figures.replay_bytes = engine.coordinator.uncaptured_bytes();
  figures.rocksdb_stall_seconds = seconds_of_micros(static_cast<int64_t>(engine.store.statistics().stall_micros));
}

void add_memory(F& figures) {
  const MemoryUsage usage = memory_usage();
  if (usage.budget != kUnlimitedMemory) figures.memory_budget_bytes = usage.budget;
  figures.memory_held_bytes = usage.held;
  figures.resident_bytes = resident_bytes();
  figures.cache_hits = usage.cache_hits;
  figures.cache_misses = usage.cache_misses;
}

}  // namespace

std::span<const Measure<ServerFigures>> server_measures() { return kMeasures; }

ServerFigures figures_of(Engine& engine) {
  F figures;
  figures.uptime_seconds = seconds_of_micros(system_time() - engine.started);
  figures.connections = engine.sessions.list().size();
  add_commits(figures, engine);
  add_checkpoints(figures, engine);
  add_memory(figures);
  add_disk(figures, engine.folder);
  return figures;
}

}  // namespace freshet::introspection
