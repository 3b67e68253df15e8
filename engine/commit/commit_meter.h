#pragma once

#include <map>
#include <mutex>
#include <span>

#include "engine/commit/latency_window.h"
#include "engine/commit/record.h"

namespace freshet {

/// Counts commits and their waits since the server started. Safe on any thread: its lock is its own, and
/// is held for a few additions, so a reader waits for no epoch.
class CommitMeter {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  using Duration = std::chrono::nanoseconds;

  struct Totals {
    int64_t commits = 0;
    int64_t epochs = 0;
    int64_t waiting = 0;
    Duration waited{};
  };

  /// Of the commits that wrote to one stream or table.
  struct Written {
    uint64_t rows = 0;
    uint64_t set_aside = 0;  ///< By COPY. A source counts its own.
    Duration waited{};
    LatencyHistogram freshness;  ///< Lately, from a commit's arrival to its publication.
  };

  /// Lasts from a commit's arrival until its writer may go on.
  class Wait {
   public:
    Wait(CommitMeter& meter, const CommitRecord& proposal);
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

    const Instant arrival = std::chrono::steady_clock::now();

   private:
    CommitMeter& meter_;
    std::vector<RelationId> relations_;
  };

  /// An epoch of so many commits was published. `arrivals` has that of each write's commit.
  void note_epoch(size_t commits, std::span<const Write> writes, std::span<const Instant> arrivals,
                  const Catalog& catalog);
  void note_set_aside(RelationId target, uint64_t rows);

  Totals totals() const;
  Written written(RelationId id) const;

 private:
  struct Entry {
    uint64_t rows = 0;
    uint64_t set_aside = 0;
    Duration waited{};
    LatencyWindow freshness;
  };

  mutable std::mutex mutex_;
  Totals totals_;
  std::map<RelationId, Entry> entries_;
  uint64_t catalog_version_ = 0;  // At which the entries of dropped relations last went.
};

}  // namespace freshet
