// The one rule: after every commit, a view equals its query run from scratch over the rows accepted so far.
// Random histories, with restarts and with views made at any point, are checked against loops over plain vectors.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <numeric>

#include "server/slt/judge.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using Number = std::optional<int>;

struct Item {
  int id = 0;
  std::optional<std::string> key;
  Number value;
  int time = 0;  // Seconds from the Unix epoch, on both sides of it.
};

using Items = std::vector<Item>;

std::string text(const Number& number) { return number ? std::to_string(*number) : "NULL"; }
std::string text(const std::optional<std::string>& key) { return key.value_or("NULL"); }

std::string timestamp(std::time_t seconds) {
  char buffer[32];
  std::tm parts{};
  return {buffer, std::strftime(buffer, sizeof buffer, "%F %T", gmtime_r(&seconds, &parts))};
}

constexpr const char* kAggregates =
    "count(*) AS n, count(v) AS known, sum(v) AS total, min(v) AS lo, max(v) AS hi, avg(v) AS mean";

std::string aggregates(const Items& items) {
  std::vector<int> values;
  for (const Item& item : items) {
    if (item.value) values.push_back(*item.value);
  }
  if (values.empty()) return fmt::format("{} 0 NULL NULL NULL NULL", items.size());
  const int sum = std::accumulate(values.begin(), values.end(), 0);
  return fmt::format("{} {} {} {} {} {:.6f}", items.size(), values.size(), sum, std::ranges::min(values),
                     std::ranges::max(values), sum / static_cast<double>(values.size()));
}

// `group_of` gives the text of an item's group, or none to leave the item out.
using Grouping = std::function<std::optional<std::string>(const Item&)>;

Lines grouped(const Items& items, const Grouping& group_of, size_t least_rows = 1) {
  std::map<std::string, Items> groups;
  for (const Item& item : items) {
    if (const auto group = group_of(item)) groups[*group].push_back(item);
  }
  Lines lines;
  for (const auto& [group, members] : groups) {
    if (members.size() >= least_rows) lines.push_back(group + ' ' + aggregates(members));
  }
  return lines;
}

Lines filtered(const Items& items) {
  Lines lines;
  for (const Item& item : items) {
    if (item.value && *item.value > 0) lines.push_back(fmt::format("{} {}", text(item.key), *item.value % 3));
  }
  return lines;
}

class History {
 public:
  explicit History(int seed) : random_(seed) {}

  void run() {
    start();
    execute("CREATE TABLE t (id INT PRIMARY KEY, k TEXT, v INT, ts TIMESTAMP)");
    execute(fmt::format(
        "CREATE STREAM s (id INT, k TEXT, v INT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '{}' SECOND) "
        "WITH (allowed_lateness = '{} seconds')",
        delay_, lateness_));
    define_views();
    for (int step = 0; step < kSteps && !::testing::Test::HasFailure(); ++step) {
      for (View& view : views_) {
        if (view.created_at == step) execute(fmt::format("CREATE VIEW {} AS {}", view.name, view.sql));
      }
      random_.one_in(2) ? change_table() : feed_stream();
      if (random_.one_in(15)) restart();
      check(step);
    }
    execute("DELETE FROM t; ALTER STREAM s ADVANCE WATERMARK TO 'infinity'");
    table_.clear();
    watermark_ = kFarFuture;
    check(kSteps);
    server_.stop();
  }

 private:
  static constexpr int kSteps = 60;
  static constexpr int kFarFuture = 1'000'000;

  struct View {
    std::string name;
    std::string sql;
    std::function<Lines()> expected;
    int created_at;
  };

  void define_views() {
    const auto define = [&](const std::string& name, const std::string& sql, const std::function<Lines()>& expected) {
      views_.push_back({name + "_early", sql, expected, 0});
      views_.push_back({name + "_later", sql, expected, random_.between(1, kSteps - 1)});
    };
    const Grouping by_key = [](const Item& item) { return text(item.key); };
    for (const auto& [name, items] : {std::pair{"t", &table_}, std::pair{"s", &stream_}}) {
      define(fmt::format("{}_filter", name), fmt::format("SELECT k, v % 3 AS r FROM {} WHERE v > 0", name),
             [=] { return filtered(*items); });
      define(fmt::format("{}_all", name), fmt::format("SELECT {} FROM {}", kAggregates, name),
             [=] { return Lines{aggregates(*items)}; });
      define(fmt::format("{}_keys", name), fmt::format("SELECT k, {} FROM {} GROUP BY k", kAggregates, name),
             [=] { return grouped(*items, by_key); });
      define(fmt::format("{}_stacked", name), fmt::format("SELECT * FROM {}_keys_early WHERE n >= 3", name),
             [=] { return grouped(*items, by_key, 3); });
    }
    define("having", fmt::format("SELECT k, {} FROM t GROUP BY k HAVING count(*) >= 3", kAggregates),
           [=, this] { return grouped(table_, by_key, 3); });
    define("late", fmt::format("SELECT k, {} FROM s_late GROUP BY k", kAggregates),
           [=, this] { return grouped(late_, by_key); });
    const std::string tumble = fmt::format(
        "SELECT window_start, k, {} FROM TUMBLE(s, ts, INTERVAL '{}' SECOND) GROUP BY window_start, window_end, k",
        kAggregates, window_);
    define("windows", tumble, [this] { return windows_ending_by(kFarFuture); });
    define("final", tumble + " EMIT FINAL", [this] { return windows_ending_by(horizon()); });
  }

  int horizon() const { return watermark_ - lateness_; }

  Lines windows_ending_by(int time) const {
    return grouped(stream_, [&](const Item& item) -> std::optional<std::string> {
      const int start = item.time - (item.time % window_ + window_) % window_;
      if (start + window_ > time) return std::nullopt;
      return timestamp(start) + ' ' + text(item.key);
    });
  }

  // Some keys are too long to be stored inline.
  std::string random_key() {
    const int key = random_.between(1, keys_);
    return fmt::format("{}{}", key % 2 == 0 ? "a_rather_long_key_" : "k", key);
  }

  Items insert(const char* relation) {
    Items items(random_.one_in(25) ? 3000 : random_.between(1, 8));
    std::string values;
    std::string lines;
    for (Item& item : items) {
      item = {.id = next_id_++, .time = now_ + random_.between(-25, 5)};
      if (!random_.one_in(8)) item.key = random_key();
      if (!random_.one_in(6)) item.value = random_.between(-20, 20);
      values += fmt::format(",({}, {}, {}, '{}')", item.id, item.key ? "'" + *item.key + "'" : "NULL", text(item.value),
                            timestamp(item.time));
      lines += fmt::format("{}\t{}\t{}\t{}\n", item.id, text(item.key), text(item.value), timestamp(item.time));
    }
    if (random_.one_in(2)) {
      execute(fmt::format("INSERT INTO {} VALUES {}", relation, values.substr(1)));
    } else {
      execute(fmt::format("COPY {} FROM STDIN (NULL 'NULL')", relation), lines);
    }
    return items;
  }

  void change_table() {
    const int divisor = random_.between(1, 4);
    const int operand = random_.between(-15, 15);
    const std::string key = random_key();
    const auto chosen = [&](const Item& item) { return item.id % divisor == 0; };
    switch (random_.between(0, 6)) {
      case 0:
        execute(fmt::format("UPDATE t SET v = v + {} WHERE id % {} = 0", operand, divisor));
        for (Item& item : table_) {
          if (chosen(item) && item.value) *item.value += operand;
        }
        break;
      case 1:
        execute(fmt::format("UPDATE t SET k = '{}' WHERE id % {} = 0", key, divisor));
        for (Item& item : table_) {
          if (chosen(item)) item.key = key;
        }
        break;
      case 2:
        execute(fmt::format("DELETE FROM t WHERE v > {}", operand));
        std::erase_if(table_, [&](const Item& item) { return item.value && *item.value > operand; });
        break;
      case 3:
        execute(fmt::format("DELETE FROM t WHERE k = '{}' OR v < {}", key, operand));
        std::erase_if(table_,
                      [&](const Item& item) { return item.key == key || (item.value && *item.value < operand); });
        break;
      default:
        std::ranges::copy(insert("t"), std::back_inserter(table_));
    }
  }

  void feed_stream() {
    now_ += random_.between(0, 12);
    if (random_.one_in(10)) {
      watermark_ = std::max(watermark_ + 1, now_ - 5);
      return execute(fmt::format("ALTER STREAM s ADVANCE WATERMARK TO '{}'", timestamp(watermark_)));
    }
    const int horizon_before = horizon();
    for (const Item& item : insert("s")) {
      (item.time < horizon_before ? late_ : stream_).push_back(item);
      watermark_ = std::max(watermark_, item.time - delay_);
    }
  }

  void start() {
    server_.flags = {"--workers", std::to_string(random_.between(1, 4)), "--checkpoint-size",
                     random_.one_in(2) ? "1KB" : "256MB"};
    transcript_ += fmt::format("-- serve {}\n", fmt::join(server_.flags, " "));
    server_.start();
    client_.emplace(server_.port());
  }

  void restart() {
    const bool kill = random_.one_in(2);
    transcript_ += kill ? "-- SIGKILL\n" : "-- SIGTERM\n";
    kill ? server_.kill() : server_.stop();
    start();
  }

  void execute(const std::string& sql, const std::string& input = "") {
    transcript_ += fmt::format("{:.600};\n{:.600}", sql, input);
    query(client_.value(), sql, input);
  }

  void expect(const std::string& sql, const Lines& expected) {
    slt::Reply reply = client_.value().execute(sql);
    ASSERT_FALSE(reply.error) << reply.error->report << sql << "\nafter:\n" << transcript_;
    for (slt::Row& row : reply.rows) {  // Only a mean has more than two columns before it.
      if (row.size() > 2 && row.back()) row.back() = fmt::format("{:.6f}", std::stod(*row.back()));
    }
    Lines actual = lines_of(reply.rows);
    std::ranges::sort(actual);
    ASSERT_TRUE(actual == expected) << sql << '\n' << slt::diff(expected, actual) << "after:\n" << transcript_;
  }

  void check(int step) {
    for (const View& view : views_) {
      if (view.created_at > step || ::testing::Test::HasFailure()) continue;
      Lines expected = view.expected();
      std::ranges::sort(expected);
      expect("SELECT * FROM " + view.name, expected);
      if (random_.one_in(10) && !view.sql.ends_with("EMIT FINAL")) expect(view.sql, expected);
    }
  }

  Random random_;
  const int delay_ = random_.between(0, 15);
  const int lateness_ = random_.one_in(2) ? 0 : random_.between(1, 10);
  const int window_ = random_.between(3, 30);
  const int keys_ = random_.one_in(3) ? 400 : 5;

  slt::ThrowawayServer server_{kProgram};
  std::optional<SqlClient> client_;
  std::vector<View> views_;
  std::string transcript_;

  Items table_, stream_, late_;
  int next_id_ = 0;
  int now_ = -80;
  int watermark_ = -kFarFuture;
};

TEST(Property, ViewsEqualANaiveReference) {
  const int first = setting("FRESHET_TEST_SEED", 1);
  for (int seed = first; seed < first + setting("FRESHET_TEST_ROUNDS", 8) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    History(seed).run();
  }
}

}  // namespace
}  // namespace freshet::testing
