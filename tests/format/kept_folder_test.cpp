// A data folder that an earlier build wrote must open, hold what it held, and carry on. make.sh makes it.

#include <algorithm>
#include <sstream>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

const fs::path kHere = fs::path(kSourceFolder) / "tests" / "format";

constexpr const char* kNewInput = R"(
  INSERT INTO accounts (id, name, tier) VALUES (5, 'eve', 1);
  DELETE FROM accounts WHERE id = 3;
  UPDATE accounts SET tier = 3 WHERE id = 2;
  INSERT INTO rates VALUES ('view', 3, '2024-01-01 10:10:30');
  INSERT INTO bulk SELECT 2 * i + 1 FROM generate_series(0, 1499, 7) i;
  INSERT INTO events VALUES (10, 2, 'buy', 50.00, '{a}', '2024-01-01 10:10'), (11, 1, 'buy', 0.50, NULL, '2024-01-01 10:12'),
    (12, 5, 'return', 12.00, NULL, '2024-01-01 10:13'), (13, 2, 'view', 1.00, NULL, '2024-01-01 10:17');
  INSERT INTO lots VALUES (3, '2024-01-01 10:00', '2024-01-01 10:09');
  INSERT INTO bids SELECT i % 5, i % 400, 'n' || i % 30, TIMESTAMP '2024-01-01 10:10' + i * INTERVAL '1 second'
    FROM generate_series(1, 300) i;
  SET freshet.clock = '2024-01-01 11:04:30';
)";

class KeptFolder : public ServerTest, public ::testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    const fs::path disk = server_.data().parent_path();
    const Finished unpacked = run({{"tar", "--extract", "--file", kHere / "version-2.tar.gz", "--directory", disk}});
    ASSERT_EQ(unpacked.status, 0) << unpacked.output;
    fs::current_path(disk);  // The sink writes below it.
    restart();
  }

  void TearDown() override {
    fs::current_path(working_folder_);
    ServerTest::TearDown();
  }

  void restart() {
    server_.flags = {"--workers", std::to_string(GetParam()), "--clock", "manual=2024-01-01 11:00"};
    server_.start();
    client_.emplace(server_.port());
  }

  Lines sorted(const std::string& sql) {
    Lines lines = query(sql);
    std::ranges::sort(lines);
    return lines;
  }

  void expect_views_to_equal_their_queries() {
    constexpr std::string_view kStart = "CREATE VIEW ";
    std::istringstream schema(slt::read_file(kHere / "schema.sql"));
    int views = 0;
    for (std::string line; std::getline(schema, line);) {
      if (!line.starts_with(kStart) || !line.ends_with(';')) continue;
      const size_t as = line.find(" AS ");
      const std::string name = line.substr(kStart.size(), as - kStart.size());
      const Lines expected = sorted(line.substr(as + 4));
      EXPECT_FALSE(expected.empty()) << name;
      EXPECT_EQ(sorted("SELECT * FROM " + name), expected) << name;
      ++views;
    }
    EXPECT_GT(views, 20);
  }

  void expect_what_it_held() {
    EXPECT_EQ(sorted("SELECT * FROM accounts"), (Lines{"1 ava 2 north", "2 bo 1 north", "3 cy 2 north"}));
    EXPECT_EQ(sorted("SELECT id FROM accounts WHERE tier = 2"), (Lines{"1", "3"}));
    EXPECT_EQ(sorted("SELECT kind, rate FROM rates"), (Lines{"buy 11", "view 2"}));
    EXPECT_EQ(query("SELECT count(*), sum(id), sum(amount), max(ts) FROM events"),
              Lines{"8 36 58.75 2024-01-01 10:11:00"});
    EXPECT_EQ(query("SELECT count(*), sum(id) FROM bulk"), Lines{"1500 2248500"});
    EXPECT_EQ(query("SELECT * FROM late_rows"), Lines{"9"});
    EXPECT_EQ(
        query("SELECT * FROM samples WHERE b"),
        Lines{"t -2 9007199254740993 1.5 0.1 123456789012345678901234.5600 a text that is too long to be inline: é "
              "\\x00ff 2024-02-29 23:59:59.5 2024-01-01 08:00:00+00 1 mon 2 days 00:00:03 "
              "00112233-4455-6677-8899-aabbccddeeff {\"k\": [1, null]} {1,NULL,3}"});
    EXPECT_EQ(query("SELECT account FROM totals WHERE n = 4"), Lines{"1"});
    EXPECT_EQ(sorted("SELECT * FROM closed"), (Lines{"2024-01-01 10:00:00 3", "2024-01-01 10:05:00 4"}));
    EXPECT_EQ(sorted("SELECT * FROM looked_up"), (Lines{"3 ada", "4 cy"}));
    EXPECT_EQ(sorted("SELECT * FROM funnels"), Lines{"1 1 1 3"});
    expect_views_to_equal_their_queries();
  }

  void expect_its_rules_to_hold() {
    EXPECT_EQ(outcome("INSERT INTO accounts (id, tier) VALUES (1, 1)"), "23505");
    EXPECT_EQ(outcome("INSERT INTO accounts (id, tier) VALUES (9, 0)"), "23514");
    SqlClient analyst(server_.port(), "analyst");
    EXPECT_EQ(testing::outcome(analyst, "SELECT * FROM totals"), "ok");
    EXPECT_EQ(testing::outcome(analyst, "SELECT * FROM events"), "42501");
  }

  void expect_to_have_carried_on() {
    EXPECT_EQ(sorted("SELECT * FROM closed"),
              (Lines{"2024-01-01 10:00:00 3", "2024-01-01 10:05:00 4", "2024-01-01 10:10:00 4"}));
    EXPECT_EQ(sorted("SELECT * FROM looked_up"), (Lines{"10 bo", "11 ava", "3 ada", "4 cy"}));
    EXPECT_EQ(sorted("SELECT * FROM funnels"), (Lines{"1 1 1 3", "1 6 2 11", "2 2 2 10"}));
    EXPECT_EQ(sorted("SELECT * FROM recent"), (Lines{"10", "11", "12", "13", "8"}));
    expect_views_to_equal_their_queries();
  }

  static Lines delivered() {
    Lines lines;
    for (const auto& file : fs::directory_iterator("out")) {
      if (file.path().extension() != ".csv") continue;
      std::istringstream text(slt::read_file(file));
      for (std::string line; std::getline(text, line);) lines.push_back(line);
    }
    std::ranges::sort(lines);
    return lines;
  }

 private:
  const fs::path working_folder_ = fs::current_path();
};

TEST_P(KeptFolder, OpensAndCarriesOn) {
  expect_what_it_held();
  expect_its_rules_to_hold();
  query(kNewInput);
  expect_to_have_carried_on();

  query("ALTER SINK purchases RESUME");
  EXPECT_TRUE(eventually([&] { return query("SELECT lag FROM freshet.sinks") == Lines{"0"}; }));
  EXPECT_EQ(delivered(), (Lines{"10,bo", "11,ava", "3,ada", "4,cy"}));

  server_.stop();
  restart();
  expect_to_have_carried_on();

  // Each lot's bids rise by 5, so all 800 pair up.
  query("ALTER STREAM bids ADVANCE WATERMARK TO 'infinity'");
  EXPECT_EQ(query("SELECT * FROM steps"), Lines{"400"});
}

// It was written by two workers.
INSTANTIATE_TEST_SUITE_P(Workers, KeptFolder, ::testing::Values(2, 3), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace freshet::testing
