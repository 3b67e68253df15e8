#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "freshet/connection.h"

namespace freshet::client {

struct Column {
  std::string name;
  pqxx::oid type = 0;
};

/// `diff` copies of the row came, or went if it is negative.
struct Change {
  int64_t diff = 0;
  Row row;
};

/// One whole epoch, or news of the connection.
struct Update {
  enum class Kind : uint8_t {
    Started,      ///< The first. `changes` are all rows, if a snapshot was asked for.
    Changed,      ///< `changes` follow those of the last update exactly.
    Interrupted,  ///< For `reason`. The subscription keeps trying, and one of the next two follows.
    Resumed,      ///< Nothing was missed.
    Restarted,    ///< Changes were missed, for `reason`. Forget all rows: `changes` are as for Started.
  };

  Kind kind = Kind::Changed;
  uint64_t epoch = 0;
  std::vector<Change> changes;
  std::string reason;
};

struct SubscriptionOptions {
  bool snapshot = true;           ///< Whether to start, and to restart, with the rows that are there.
  std::optional<uint64_t> after;  ///< The epoch of an earlier update. The first one is then Resumed or Restarted.
  NoticeHandler on_notice = print_notice;
};

/// Follows a view, table or stream on a connection of its own, through disconnects and restarts of the server. One
/// thread at a time uses it.
class Subscription {
 public:
  /// `relation` is a name as in SQL. Throws if this first attempt fails.
  Subscription(Address address, std::string_view relation, SubscriptionOptions options = {});
  ~Subscription();

  /// Waits for an update. Throws pqxx::sql_error for what another attempt would not mend, such as a relation that was
  /// dropped or a privilege that was lost.
  Update next();

  /// None if there was none in time. An attempt to connect may take longer, up to the address's connect_timeout.
  std::optional<Update> next(std::chrono::milliseconds patience);

  /// Those of the rows of the updates. Known from the first on, and may differ after Restarted.
  const std::vector<Column>& columns() const { return columns_; }

 private:
  using Time = std::chrono::steady_clock::time_point;
  class Cursor;

  void open();
  void step(Time deadline);
  void take(const pqxx::result& rows);
  void interrupt(const std::exception& cause);

  const Address address_;
  const std::string relation_;
  const SubscriptionOptions options_;

  std::unique_ptr<Cursor> cursor_;  // Null while it is interrupted.
  std::vector<Column> columns_;
  std::optional<uint64_t> epoch_;  // Of the last whole update.
  Update unfinished_;
  std::deque<Update> ready_;

  bool interrupted_ = false;
  Time next_attempt_;
  std::chrono::milliseconds pause_{0};
};

}  // namespace freshet::client
