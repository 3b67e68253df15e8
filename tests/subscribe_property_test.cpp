// Under concurrent writers, broken connections, restarts and power cuts, a subscriber's changes add up to its relation
// at every progress row. Each commit also writes its own number, so the rows themselves say which commits they should
// reflect, and a naive model gives the rest.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "freshet/client.h"
#include "tests/fault/durable_image.h"
#include "tests/support/harness.h"
#include "tests/support/relay.h"

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;
using Kind = client::Update::Kind;

constexpr int kWriters = 3;
constexpr int kKeysPerWriter = 400;
constexpr int kStepsPerRound = 25;

// The item of team -1 - w has the number of writer w's last commit as its score.
constexpr const char* kSchema = R"(
  CREATE TABLE items (team INT, score INT, id INT PRIMARY KEY);
  CREATE VIEW totals AS SELECT team, sum(score) AS total, count(*) AS n FROM items GROUP BY team;
  CREATE VIEW scores AS SELECT team, score FROM items ORDER BY id;
  CREATE STREAM commits (team INT, step INT);
  CREATE VIEW commit_list AS SELECT team, step FROM commits;
)";

using Numbers = std::vector<int>;
using Bag = std::map<Numbers, int64_t>;
using Steps = std::array<int, kWriters>;

/// All commits that each writer is to make, and its items after each.
class Script {
 public:
  Script(Random random, int steps) {
    for (int writer = 0; writer < kWriters; ++writer) {
      commits_[writer].emplace_back();
      for (int step = 1; step <= steps; ++step) add_commit(writer, step, random);
    }
  }

  const std::string& sql(int writer, int step) const { return commits_[writer].at(step).sql; }

  Bag expected(const std::string& relation, const Steps& steps) const {
    Bag rows;
    std::map<int, std::pair<int, int>> totals;
    for (int writer = 0; writer < kWriters; ++writer) {
      for (int step = 1; relation.starts_with("commit") && step <= steps[writer]; ++step) rows[{-1 - writer, step}] = 1;
      for (const auto& [id, item] : commits_[writer].at(steps[writer]).items) {
        if (relation == "items") ++rows[{item.team, item.score, id}];
        if (relation == "scores") ++rows[{item.team, item.score}];
        if (relation != "totals") continue;
        totals[item.team].first += item.score;
        ++totals[item.team].second;
      }
    }
    for (const auto& [team, total] : totals) rows[{team, total.first, total.second}] = 1;
    return rows;
  }

 private:
  struct Item {
    int team;
    int score;
  };
  struct Commit {
    std::string sql;
    std::map<int, Item> items;
  };

  void add_commit(int writer, int step, Random& random) {
    Commit commit{.items = commits_[writer].back().items};
    const int base = writer * kKeysPerWriter;
    const int low = base + random.between(1, kKeysPerWriter - 1);
    const int high = std::min(low + random.between(0, random.one_in(10) ? 200 : 3), base + kKeysPerWriter - 1);
    std::erase_if(commit.items, [&](const auto& item) { return item.first >= low && item.first <= high; });
    std::map<int, Item> written{{base, {-1 - writer, step}}};
    for (int i = random.between(0, random.one_in(10) ? 300 : 5); i > 0; --i) {
      written[base + random.between(1, kKeysPerWriter - 1)] = {random.between(0, 30), random.between(0, 3)};
    }
    Lines values;
    for (const auto& [id, item] : written) {
      commit.items[id] = item;
      values.push_back(fmt::format("({}, {}, {})", item.team, item.score, id));
    }
    commit.sql = fmt::format(
        "SET LOCAL synchronous_commit = {}; DELETE FROM items WHERE id BETWEEN {} AND {}; "
        "INSERT INTO items VALUES {} ON CONFLICT (id) DO UPDATE SET team = excluded.team, score = excluded.score; "
        "INSERT INTO commits VALUES ({}, {})",
        random.one_in(4) ? "on" : "off", low, high, fmt::join(values, ", "), -1 - writer, step);
    commits_[writer].push_back(std::move(commit));
  }

  std::array<std::vector<Commit>, kWriters> commits_;
};

/// Follows one relation on a thread of its own, and checks every update.
class Auditor {
 public:
  Auditor(std::string relation, const Script& script, uint16_t port, Random random)
      : relation_(std::move(relation)),
        script_(script),
        random_(random),
        address_(fmt::format("host=127.0.0.1 port={}", port)) {
    subscription_.emplace(address_, relation_);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested() && !::testing::Test::HasFailure()) ASSERT_NO_THROW(step());
    });
  }

  Steps seen() const {
    const std::scoped_lock lock(mutex_);
    return seen_;
  }

  int count(Kind kind) const {
    const std::scoped_lock lock(mutex_);
    return counts_[static_cast<size_t>(kind)];
  }

 private:
  void step() {
    const std::optional<client::Update> update = subscription_->next(20ms);
    if (!update || update->kind == Kind::Interrupted) return;
    SCOPED_TRACE(fmt::format("{} at epoch {}", relation_, update->epoch));
    EXPECT_GE(update->epoch, epoch_ + (update->kind == Kind::Changed ? 1 : 0));
    epoch_ = update->epoch;
    if (update->kind == Kind::Restarted) rows_.clear();
    add(*update);

    Steps steps{};
    for (const auto& [row, copies] : rows_) {
      if (row[0] < 0) steps.at(-1 - row[0]) = row[1];
    }
    ASSERT_EQ(rows_, script_.expected(relation_, steps));
    {
      const std::scoped_lock lock(mutex_);
      for (int writer = 0; writer < kWriters; ++writer) EXPECT_GE(steps[writer], seen_[writer]);
      seen_ = steps;
      ++counts_[static_cast<size_t>(update->kind)];
    }
    if (random_.one_in(60)) come_back_as_a_new_program();
  }

  void add(const client::Update& update) {
    Bag changed;
    for (const auto& [diff, texts] : update.changes) {
      Numbers row;
      for (const client::Text& text : texts) row.push_back(client::from_text<int>(text));
      EXPECT_TRUE(++changed[row] == 1 || update.kind != Kind::Changed) << "a row comes twice in an epoch";
      if ((rows_[row] += diff) == 0) rows_.erase(row);
    }
  }

  void come_back_as_a_new_program() {
    for (subscription_.reset(); !subscription_; std::this_thread::sleep_for(5ms)) {
      try {
        subscription_.emplace(address_, relation_, client::SubscriptionOptions{.after = epoch_});
      } catch (const pqxx::failure&) {
        if (thread_.get_stop_token().stop_requested()) return;
      }
    }
  }

  const std::string relation_;
  const Script& script_;
  Random random_;
  const client::Address address_;
  std::optional<client::Subscription> subscription_;
  uint64_t epoch_ = 0;
  Bag rows_;

  mutable std::mutex mutex_;
  Steps seen_{};
  std::array<int, 5> counts_{};
  std::jthread thread_;
};

Steps committed_steps(uint16_t port) {
  Steps steps{};
  client::Connection db(fmt::format("host=127.0.0.1 port={}", port));
  for (const auto& [team, step] : db.query<int, int>("SELECT team, score FROM items WHERE team < 0")) {
    steps.at(-1 - team) = step;
  }
  return steps;
}

/// Each writer goes on to commit `last`, or until the server ends.
std::vector<std::jthread> start_writers(const Script& script, uint16_t port, int last) {
  const Steps done = committed_steps(port);
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&script, writer, last, step = done[writer], client = SqlClient(port)]() mutable {
      while (step < last && outcome(client, script.sql(writer, ++step)) == "ok") continue;
    });
  }
  return writers;
}

TEST(Property, ASubscribersChangesAddUpToItsRelation) {
  const int seed = setting("FRESHET_TEST_SEED", 1);
  const int rounds = setting("FRESHET_TEST_ROUNDS", 12);
  SCOPED_TRACE(fmt::format("seed {}", seed));
  Random random(seed);
  const int last_step = (rounds + 1) * kStepsPerRound;
  const Script script(random.fork(), last_step);

  slt::ThrowawayServer server(kProgram);
  const DurableImage image(server.data().parent_path());
  image.sync_everything();
  server.environment = fault_layer_environment(server.data().parent_path());
  const auto start = [&] {
    server.flags = {"--workers", std::to_string(random.between(1, 4)), "--checkpoint-interval", "0.3"};
    server.start();
  };
  start();
  SqlClient setup(server.port());
  query(setup, kSchema);
  Relay relay(server.port());
  std::list<Auditor> auditors;
  for (const char* relation : {"items", "totals", "totals", "scores", "commits", "commit_list"}) {
    auditors.emplace_back(relation, script, relay.port(), random.fork());
  }
  const auto all_have_seen = [&](const Steps& steps) {
    return ::testing::Test::HasFailure() ||
           std::ranges::all_of(auditors, [&](const Auditor& one) { return one.seen() == steps; });
  };

  for (int round = 1; round <= rounds && !HasFailure(); ++round) {
    ASSERT_TRUE(eventually([&, steps = committed_steps(server.port())] { return all_have_seen(steps); }));
    std::vector<std::jthread> writers = start_writers(script, server.port(), round * kStepsPerRound);
    for (int cuts = random.between(1, 3); cuts > 0; --cuts) {
      relay.cut();
      std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 120)));
    }
    if (round % 3 == 1) continue;
    relay.aim(0);
    if (round % 3 == 2) {
      server.kill();
      image.cut_power();
    } else {
      server.stop();
    }
    writers.clear();
    // A subscriber that was shown a commit which is now lost never again sees its count of commits match.
    start();
    relay.aim(server.port());
  }
  start_writers(script, server.port(), last_step);
  EXPECT_TRUE(eventually([&] { return all_have_seen({last_step, last_step, last_step}); }));
  for (const Auditor& auditor : auditors) {
    EXPECT_GT(auditor.count(Kind::Changed), rounds);
    EXPECT_GT(auditor.count(Kind::Resumed), 0);
  }
  auditors.clear();
  server.stop();
}

}  // namespace
}  // namespace freshet::testing
