#pragma once

#include <fmt/format.h>

#include <future>

#include "tests/support/sink_targets.h"

namespace freshet::testing {

/// A statement that runs on a connection of its own while the test goes on.
class Running {
 public:
  Running(uint16_t port, const std::string& sql)
      : client_(port),
        pid_(query(client_, "SELECT pg_backend_pid()").at(0)),
        outcome_(std::async(std::launch::async, [this, sql] { return testing::outcome(client_, sql); })) {}

  bool has_ended() const { return outcome_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

  /// Waits for its SQLSTATE, or "ok".
  std::string outcome() { return outcome_.get(); }

  const std::string& pid() const { return pid_; }

 private:
  SqlClient client_;
  std::string pid_;
  std::future<std::string> outcome_;
};

class ChangeTest : public SinkTest {
 protected:
  /// Returns once the statement's backfill has pinned its snapshot, or is over.
  std::unique_ptr<Running> begin(const std::string& sql) {
    auto running = std::make_unique<Running>(server_.port(), sql);
    EXPECT_TRUE(eventually([&] {
      return running->has_ended() || !query("SELECT 1 FROM freshet.backfills WHERE rows_total > 0").empty();
    }));
    return running;
  }

  void wait_for_backfills() { EXPECT_SOON(query("SELECT name FROM freshet.backfills"), {}); }

  /// The rows that only one of two queries gives at one moment, with the side that has them.
  Lines mismatches(const std::string& left, const std::string& right) {
    return query(fmt::format(R"(SELECT 'left', * FROM (({0}) EXCEPT ALL ({1})) l
                                UNION ALL SELECT 'right', * FROM (({1}) EXCEPT ALL ({0})) r LIMIT 10)",
                             left, right));
  }
};

}  // namespace freshet::testing
