#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <span>

#include "catalog/catalog.h"

namespace freshet {

/// Holds the writers of each role to its ingest_rate, first come first served. A role that has been quiet may write a
/// second's worth at once. It goes by real time, whatever the clock of views does. Safe on any thread.
class Throttle {
 public:
  /// How long a writer should sleep before it asks again, so that it sees a changed quota.
  static constexpr std::chrono::milliseconds kGlance{20};

  /// A place in the queue of a role.
  struct Ticket {
    RoleId role = 0;
    double end = 0;
  };
  using Tickets = std::vector<Ticket>;

  struct Figures {
    uint64_t rows_last_second = 0;
    double backlog_rows = 0;  ///< Those that have a ticket and have yet to pass.
  };

  /// Counts rows against those of the roles that have an ingest_rate.
  Tickets take(std::span<const RolePtr> roles, uint64_t rows);

  /// Whether the rows may pass, by the quotas of this catalog.
  bool is_due(const Tickets& tickets, const Catalog& catalog);

  /// For rows that gave up waiting, so that nobody waits for them.
  void refund(const Tickets& tickets, uint64_t rows);

  Figures figures(const Role& role);

 private:
  using Time = std::chrono::steady_clock::time_point;

  /// Two running totals of rows.
  struct Bucket {
    double taken = 0;
    double granted = 0;
    Time filled_at;

    int64_t second = 0;
    uint64_t rows_this_second = 0;
    uint64_t rows_last_second = 0;
  };

  Bucket& filled(const Role& role);

  std::mutex mutex_;
  std::map<RoleId, Bucket> buckets_;
};

}  // namespace freshet
