// Kills the server at random moments under concurrent writers. After each recovery, every acknowledged statement is
// in every view exactly once, and the one that each writer had in flight is there whole or not at all.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "server/slt/judge.h"
#include "tests/fault/durable_image.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using std::chrono::milliseconds;

// A batch is the rows of one commit, numbered from 0. No row is late, and no window closes.
constexpr const char* kSchema = R"(
  CREATE STREAM kept (batch INT NOT NULL, seq INT NOT NULL, note TEXT, ts TIMESTAMP,
    WATERMARK FOR ts AS ts - INTERVAL '1' DAY);
  CREATE STREAM passing (batch INT NOT NULL, seq INT NOT NULL, note TEXT, ts TIMESTAMP) WITH (retention = '0');
  CREATE VIEW kept_batches AS SELECT batch, count(*) AS n, sum(seq) AS seqs, max(seq) AS top FROM kept GROUP BY batch;
  CREATE VIEW passing_batches AS
    SELECT batch, count(*) AS n, sum(seq) AS seqs, max(seq) AS top FROM passing GROUP BY batch;
  CREATE VIEW sample AS SELECT batch, seq, note FROM kept WHERE seq % 1000 = 0;
  CREATE VIEW minutes AS
    SELECT window_start, count(*) AS n FROM TUMBLE(kept, ts, INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
  CREATE VIEW total AS SELECT count(*) AS batches, coalesce(sum(n), 0) AS n FROM kept_batches;
  CREATE TABLE accounts (id INT PRIMARY KEY, version INT NOT NULL);
  CREATE VIEW versions AS SELECT version, count(*) AS n, min(id) AS lowest FROM accounts GROUP BY version;
)";

constexpr int kAccounts = 200;

enum class Method : uint8_t { Insert, Transaction, SmallCopy, LargeCopy, Update };

struct Commit {
  int batch = 0;
  int kept_rows = 0;
  int passing_rows = 0;
  bool updates = false;  // Adds one to the version of every account.
  bool acknowledged = false;
};

std::string note(int batch, int seq) { return fmt::format("row {} of batch {} and some padding", seq, batch); }

std::string rows(int batch, int count, bool as_csv) {
  std::string text;
  for (int seq = 0; seq < count; ++seq) {
    const std::string time = fmt::format("2024-01-01 00:{:02}:00", seq % 10);
    text += as_csv ? fmt::format("{},{},{},{}\n", batch, seq, note(batch, seq), time)
                   : fmt::format("{}({}, {}, '{}', '{}')", seq > 0 ? ", " : "", batch, seq, note(batch, seq), time);
  }
  return text;
}

// Chooses the commit's size, and gives its SQL and its COPY input.
std::pair<std::string, std::string> plan(Method method, Commit& commit, Random& random) {
  const auto insert = [&](const char* stream, int count) {
    return fmt::format("INSERT INTO {} VALUES {};", stream, rows(commit.batch, count, /*as_csv=*/false));
  };
  if (method == Method::Update) {
    commit.updates = true;
    return {"UPDATE accounts SET version = version + 1", ""};
  }
  if (method == Method::Transaction) {
    commit.kept_rows = random.between(1, 3);
    commit.passing_rows = random.between(1, 3);
    return {"BEGIN;" + insert("kept", commit.kept_rows) + insert("passing", commit.passing_rows) + "COMMIT", ""};
  }
  const bool keep = random.one_in(2);
  const char* stream = keep ? "kept" : "passing";
  int& count = keep ? commit.kept_rows : commit.passing_rows;
  count = method == Method::LargeCopy ? random.between(30'000, 100'000)
                                      : random.between(1, method == Method::SmallCopy ? 300 : 5);
  if (method == Method::Insert) return {insert(stream, count), ""};
  return {fmt::format("COPY {} FROM STDIN (FORMAT csv)", stream), rows(commit.batch, count, /*as_csv=*/true)};
}

class Crash : public ::testing::Test {
 protected:
  void survive(bool power_cuts) {
    const fs::path disk = server_.data().parent_path();
    if (power_cuts) {
      image_.emplace(disk).sync_everything();
      server_.environment = fault_layer_environment(disk);
    }
    create_schema();
    const int rounds = setting("FRESHET_TEST_ROUNDS", 25);
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      SCOPED_TRACE(fmt::format("round {} of seed {}", round, seed_));
      write_until_killed(/*await_large_copy=*/round % 8 == 1);
      if (random_.one_in(3)) kill_during_recovery();
      choose_flags();
      server_.start();
      check();
      // What recovery has shown once must stay, even if it had not been synced before.
      if (random_.one_in(4)) {
        server_.kill();
        if (image_) image_->cut_power();
        server_.start();
      }
    }
    check();
    server_.stop();
    EXPECT_GT(std::ssize(commits_), rounds);
  }

 private:
  void create_schema() {
    choose_flags();
    server_.start();
    SqlClient client(server_.port());
    query(client, kSchema);
    std::string accounts;
    for (int id = 0; id < kAccounts; ++id) accounts += fmt::format("{}\t0\n", id);
    query(client, "COPY accounts FROM STDIN", accounts);
  }

  void choose_flags() {
    server_.flags = {"--workers",
                     std::to_string(random_.between(1, 4)),
                     "--checkpoint-size",
                     random_.one_in(3) ? "256MB" : "64KB",
                     "--checkpoint-interval",
                     random_.one_in(2) ? "30" : "0.02"};
  }

  // Some crashes under the fault layer keep the power on, so that recovery meets unsynced bytes.
  void crash() {
    killed_ = true;
    server_.kill();
    if (image_ && !random_.one_in(3)) image_->cut_power();
  }

  void kill_during_recovery() {
    choose_flags();
    server_.launch();
    std::this_thread::sleep_for(milliseconds(random_.between(0, 250)));
    crash();
  }

  void write_until_killed(bool await_large_copy) {
    killed_ = false;
    large_copy_done_ = false;
    std::vector<std::future<std::vector<Commit>>> writers;
    const auto add_writer = [&](Method method) {
      writers.push_back(
          std::async(std::launch::async, &Crash::write, this, SqlClient(server_.port()), method, random_.fork()));
    };
    for (const Method method :
         {Method::Insert, Method::Insert, Method::Transaction, Method::SmallCopy, Method::Update}) {
      add_writer(method);
    }
    if (await_large_copy || random_.one_in(2)) add_writer(Method::LargeCopy);
    if (await_large_copy) EXPECT_TRUE(eventually([&] { return large_copy_done_.load(); }));
    std::this_thread::sleep_for(milliseconds(random_.between(0, 400)));
    crash();
    for (auto& writer : writers) std::ranges::copy(writer.get(), std::back_inserter(commits_));
  }

  std::vector<Commit> write(SqlClient client, Method method, Random random) {
    std::vector<Commit> commits;
    do {
      Commit& commit = commits.emplace_back(Commit{.batch = next_batch_++});
      const auto [sql, input] = plan(method, commit, random);
      const slt::Reply reply = client.execute(sql, input);
      commit.acknowledged = !reply.error;
      if (reply.error && (!killed_ || client.connected())) ADD_FAILURE() << reply.error->report;
      if (commit.acknowledged && method == Method::LargeCopy) large_copy_done_ = true;
    } while (commits.back().acknowledged);
    return commits;
  }

  // Decides the fate of each commit in doubt by whether any trace of it shows. From then on it must be whole.
  void settle(SqlClient& client) {
    const auto updates = std::ranges::count_if(commits_, &Commit::updates);
    std::erase_if(commits_, [&](const Commit& commit) {
      if (commit.acknowledged) return false;
      const auto shows = [&](const char* view) {
        return !query(client, fmt::format("SELECT n FROM {} WHERE batch = {}", view, commit.batch)).empty();
      };
      if (commit.updates) return query(client, "SELECT max(version) FROM accounts") != Lines{std::to_string(updates)};
      return !shows("kept_batches") && !shows("passing_batches");
    });
    for (Commit& commit : commits_) commit.acknowledged = true;
  }

  void check() {
    SqlClient client(server_.port());
    settle(client);
    const auto expect = [&](const std::string& sql, Lines expected) {
      Lines actual = query(client, sql);
      std::ranges::sort(actual);
      std::ranges::sort(expected);
      EXPECT_TRUE(actual == expected) << sql << '\n' << slt::diff(expected, actual);
    };
    const auto summary = [](int batch, int64_t n) {
      return fmt::format("{} {} {} {}", batch, n, n * (n - 1) / 2, n - 1);
    };

    Lines kept, passing, sample, minutes;
    std::map<int, int64_t> per_minute;
    int64_t total = 0;
    for (const Commit& commit : commits_) {
      if (commit.kept_rows > 0) kept.push_back(summary(commit.batch, commit.kept_rows));
      if (commit.passing_rows > 0) passing.push_back(summary(commit.batch, commit.passing_rows));
      for (int seq = 0; seq < commit.kept_rows; seq += 1000) {
        sample.push_back(fmt::format("{} {} {}", commit.batch, seq, note(commit.batch, seq)));
      }
      for (int minute = 0; minute < std::min(commit.kept_rows, 10); ++minute) {
        per_minute[minute] += (commit.kept_rows - minute + 9) / 10;
      }
      total += commit.kept_rows;
    }
    for (const auto& [minute, n] : per_minute) minutes.push_back(fmt::format("2024-01-01 00:{:02}:00 {}", minute, n));
    const Lines versions = {fmt::format("{} {} 0", std::ranges::count_if(commits_, &Commit::updates), kAccounts)};

    expect("SELECT batch, count(*), sum(seq), max(seq) FROM kept GROUP BY batch", kept);
    expect("SELECT * FROM kept_batches", kept);
    expect("SELECT * FROM passing_batches", passing);
    expect("SELECT * FROM sample", sample);
    expect("SELECT * FROM minutes", minutes);
    expect("SELECT * FROM total", {fmt::format("{} {}", kept.size(), total)});
    expect("SELECT version, count(*), min(id) FROM accounts GROUP BY version", versions);
    expect("SELECT * FROM versions", versions);
  }

  const int seed_ = setting("FRESHET_TEST_SEED", 1);
  Random random_{static_cast<uint64_t>(seed_)};
  slt::ThrowawayServer server_{kProgram};
  std::optional<DurableImage> image_;
  std::vector<Commit> commits_;
  std::atomic<int> next_batch_ = 0;
  std::atomic<bool> killed_ = false;
  std::atomic<bool> large_copy_done_ = false;
};

TEST_F(Crash, Sigkill) { survive(/*power_cuts=*/false); }

TEST_F(Crash, PowerCut) { survive(/*power_cuts=*/true); }

}  // namespace
}  // namespace freshet::testing
