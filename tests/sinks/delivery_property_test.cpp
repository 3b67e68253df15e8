// Kills the server at random moments under a writer. In the end, what each relation's webhook and files were given,
// once and in order, folds up to that relation's rows.

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <list>
#include <thread>

#include "server/slt/judge.h"
#include "tests/fault/durable_image.h"
#include "tests/support/sink_targets.h"

namespace freshet::testing {
namespace {

constexpr const char* kSchema = R"(
  CREATE STREAM events (id INT, k INT, v INT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '2' SECOND);
  CREATE TABLE accounts (id INT PRIMARY KEY, v INT);
  CREATE VIEW large AS SELECT id, v FROM events WHERE v > 50;
  CREATE VIEW sums AS SELECT k, count(*) AS n, sum(v) AS total FROM events GROUP BY k HAVING sum(v) % 3 > 0;
  CREATE VIEW spreads AS SELECT k % 2 AS odd, stddev_pop(v / 7.0::float8) AS spread FROM events GROUP BY k % 2;
  CREATE VIEW repeats AS SELECT v % 3 AS rest FROM accounts;
  CREATE VIEW joined AS SELECT id, v, total FROM accounts JOIN sums ON id = k;
  CREATE VIEW open_windows AS SELECT k % 3 AS k, window_start, max(v) AS top
    FROM TUMBLE(events, ts, INTERVAL '5' SECOND) GROUP BY k % 3, window_start, window_end;
  CREATE VIEW final_windows AS SELECT k, window_start, count(*) AS n
    FROM TUMBLE(events, ts, INTERVAL '3' SECOND) GROUP BY k, window_start, window_end EMIT FINAL;
  CREATE VIEW passing_windows WITH (retention = '1 millisecond') AS
    SELECT k, window_start, count(*) AS n
    FROM TUMBLE(events, ts, INTERVAL '3' SECOND) GROUP BY k, window_start, window_end EMIT FINAL;
  CREATE VIEW passing_open_windows WITH (retention = '1 millisecond') AS
    SELECT k % 3 AS k, window_start, max(v) AS top
    FROM TUMBLE(events, ts, INTERVAL '5' SECOND) GROUP BY k % 3, window_start, window_end;
)";

struct Case {
  std::string input;
  std::string partition_by;
  std::string reference;  // Where retention takes rows from the input, which a sink does not pass on.
};

const Case kCases[] = {
    {"events", "k % 5 AS p"},
    {"accounts", "id % 4 AS p"},
    {"large"},
    {"sums", "k % 2 AS p"},
    {"spreads"},  // A replay may round these in another way.
    {"repeats"},
    {"joined"},
    {"open_windows"},
    {"final_windows", "k % 2 AS p"},
    {"passing_windows", "", "final_windows"},
    {"passing_open_windows", "", "open_windows"},
};

// With timestamps as JSON spells them.
Lines sorted_rows(SqlClient& client, const std::string& relation) {
  std::vector<slt::Row> rows = client.execute("SELECT * FROM " + relation).rows;
  for (slt::Row& row : rows) {
    for (std::optional<std::string>& value : row) std::ranges::replace(value.value(), ' ', 'T');
  }
  return sorted(lines_of(rows));
}

// "p=1/-1,7,8" gives "-7 8", with timestamps likewise.
std::string change_of(std::string line) {
  line.erase(0, line.rfind('/') + 1);
  std::ranges::replace(line, ' ', 'T');
  std::ranges::replace(line, ',', ' ');
  return (line[0] == '-' ? "-" : "+") + line.substr(line.find(' ') + 1);
}

class SinkProperty : public ::testing::Test {
 protected:
  void survive(bool power_cuts) {
    if (power_cuts) {
      image_.emplace(disk_).sync_everything();
      server_.environment = fault_layer_environment(disk_);
    }
    start();
    SqlClient client(server_.port());
    query(client, kSchema);
    const int rounds = setting("FRESHET_TEST_ROUNDS", 8);
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      SCOPED_TRACE(fmt::format("round {} of seed {}", round, seed_));
      create_sinks(/*all=*/round == rounds / 2);
      write_until_killed();
      // Not both: the fault layer can leave a renamed file under both its names, which journalled file systems do not.
      if (image_ && !random_.one_in(3)) {
        image_->cut_power();
      } else if (random_.one_in(2)) {
        consume_files();
      }
      start();
    }
    check();
    server_.stop();
  }

 private:
  struct Target {
    const Case* of = nullptr;
    WebhookReceiver receiver;
    Lines consumed;
  };

  fs::path folder_of(const Target& target) const { return disk_ / "out" / target.of->input; }

  void start() {
    server_.flags = {"--workers", std::to_string(random_.between(1, 4)), "--checkpoint-interval",
                     random_.one_in(2) ? "30" : "0.05"};
    server_.start();
  }

  // Some come late, and start from a snapshot.
  void create_sinks(bool all) {
    SqlClient client(server_.port());
    for (const Case& one : kCases) {
      if (std::ranges::count(targets_, &one, &Target::of) > 0) continue;
      if (!all && one.reference.empty() && !random_.one_in(2)) continue;
      Target& target = targets_.emplace_back();
      target.of = &one;
      query(client,
            fmt::format("CREATE SINK {0}_hook FROM {0} WITH (connector = 'webhook', url = '{1}', batch_size = {2})",
                        one.input, target.receiver.url(), random_.between(5, 200)));
      query(client, fmt::format("CREATE SINK {0}_file FROM {0} WITH (connector = 'file', path = '{1}', format = 'csv', "
                                "header = false, diff_column = 'diff', roll_interval = '30 ms', roll_rows = {2}{3})",
                                one.input, folder_of(target).string(), random_.between(100, 1000),
                                one.partition_by.empty() ? "" : ", partition_by = '" + one.partition_by + "'"));
    }
  }

  std::string statement(Random& random) {
    const int id = random.between(0, 20);
    switch (random.between(0, 6)) {
      case 0:
        return fmt::format(
            "INSERT INTO accounts SELECT i, {0} FROM generate_series({0}, {0} + 5) AS i ON CONFLICT DO NOTHING", id);
      case 1:
        return fmt::format("UPDATE accounts SET v = v + 1 WHERE id >= {}", id);
      case 2:
        return fmt::format("DELETE FROM accounts WHERE id % 7 = {}", id % 7);
      case 3:
        return fmt::format("SET synchronous_commit = {}", random.one_in(2) ? "on" : "off");
      default:
        const int first = std::exchange(next_id_, next_id_ + random.between(1, random.one_in(10) ? 300 : 10));
        return fmt::format(
            "INSERT INTO events SELECT i, i * 7 % 13, i * 31 % 101, TIMESTAMP '2024-01-01' + ({} - i % 3) * INTERVAL "
            "'1' SECOND FROM generate_series({}, {}) AS i",
            ++second_, first, next_id_ - 1);
    }
  }

  void write_until_killed() {
    std::atomic<int> left = random_.between(5, 40);
    auto writer =
        std::async(std::launch::async, [&, client = SqlClient(server_.port()), random = random_.fork()]() mutable {
          for (; left > -20; --left) {
            const slt::Reply reply = client.execute(statement(random));
            if (!reply.error) continue;
            if (left > 0 || client.connected()) ADD_FAILURE() << reply.error->report;
            break;
          }
          left = 0;
        });
    EXPECT_TRUE(eventually([&] { return left <= 0; }));
    std::this_thread::sleep_for(std::chrono::milliseconds(random_.between(0, 30)));
    server_.kill();
  }

  // As a loader does that moves files away, with the syncs that make the move last.
  void consume_files() {
    for (Target& target : targets_) {
      std::ranges::copy(published_lines(folder_of(target)), std::back_inserter(target.consumed));
      for (const fs::path& file : published_files(folder_of(target))) fs::remove(file);
      if (!image_) continue;
      image_->sync_directory(folder_of(target));
      for (const auto& entry : fs::recursive_directory_iterator(folder_of(target))) {
        if (entry.is_directory()) image_->sync_directory(entry);
      }
    }
  }

  void check() {
    SqlClient client(server_.port());
    query(client, "ALTER STREAM events ADVANCE WATERMARK TO 'infinity'");
    query(client, "INSERT INTO accounts SELECT i, -1 FROM generate_series(0, 12) AS i ON CONFLICT DO NOTHING");
    EXPECT_SOON(query(client, "SELECT 1 FROM passing_windows UNION SELECT 1 FROM passing_open_windows"), {});
    EXPECT_SOON(query(client, "SELECT * FROM freshet.sinks WHERE lag > 0 OR state <> 'running'"), {});
    EXPECT_EQ(targets_.size(), std::size(kCases));
    for (Target& target : targets_) {
      SCOPED_TRACE(fmt::format("{} with seed {}", target.of->input, seed_));
      const std::string& reference = target.of->reference;
      const Lines expected = sorted_rows(client, reference.empty() ? target.of->input : reference);
      EXPECT_FALSE(expected.empty());
      const Lines posted = fold(target.receiver.changes());
      EXPECT_TRUE(posted == expected) << slt::diff(expected, posted);

      Lines changes = target.consumed;
      std::ranges::copy(published_lines(folder_of(target)), std::back_inserter(changes));
      std::ranges::transform(changes, changes.begin(), change_of);
      const Lines written = fold(changes);
      EXPECT_TRUE(written == expected) << slt::diff(expected, written);
    }
  }

  const int seed_ = setting("FRESHET_TEST_SEED", 1);
  Random random_{static_cast<uint64_t>(seed_)};
  std::list<Target> targets_;
  slt::ThrowawayServer server_{kProgram};
  const fs::path disk_ = server_.data().parent_path();
  std::optional<DurableImage> image_;
  int next_id_ = 0;
  int second_ = 0;
};

TEST_F(SinkProperty, Sigkill) { survive(/*power_cuts=*/false); }

TEST_F(SinkProperty, PowerCut) { survive(/*power_cuts=*/true); }

}  // namespace
}  // namespace freshet::testing
