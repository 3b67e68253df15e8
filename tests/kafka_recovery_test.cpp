// Sources through crashes, and through the loss of their records.

#include "tests/support/kafka_test.h"

namespace freshet::testing {
namespace {

constexpr std::string_view kPayload = "a payload that no view keeps";

Lines more_than_the_mock_keeps() { return Lines(12, R"({"n": 2})" + std::string(600'000, ' ')); }

class KafkaRecovery : public KafkaTest {
 protected:
  /// Kills the server while it reads, round after round. Every hundredth record is broken.
  void expect_each_record_once(std::string_view options) {
    constexpr int kRounds = 4;
    constexpr int kPerRound = 15'000;
    kafka_.create_topic("t", 3);
    query("CREATE STREAM s (n BIGINT, note TEXT)" + with("t", options));
    query(
        "CREATE VIEW totals AS SELECT count(*), count(DISTINCT n) AS different, sum(n), sum(length(note)) AS notes "
        "FROM s");
    int64_t good = 0;
    int64_t sum = 0;
    for (int round = 0; round < kRounds; ++round) {
      std::vector<KafkaRecord> records;
      for (int n = round * kPerRound; n < (round + 1) * kPerRound; ++n) {
        const bool is_broken = n % 100 == 0;
        records.push_back(
            {.value = is_broken ? "{" : fmt::format(R"({{"n": {}, "note": "{}"}})", n, kPayload), .partition = n % 3});
        good += is_broken ? 0 : 1;
        sum += is_broken ? 0 : n;
      }
      const Lines before = query("SELECT count FROM totals");
      kafka_.produce("t", records);
      kafka_.append_commit_marker("t", round % 3);
      ASSERT_TRUE(eventually([&] { return query("SELECT count FROM totals") != before; }));
      crash_and_restart();
    }
    EXPECT_TRUE(becomes("SELECT * FROM totals", {fmt::format("{0} {0} {1} {2}", good, sum, good * kPayload.size())}));
    EXPECT_EQ(query("SELECT count(*), count(DISTINCT position) FROM freshet.dead_letters"),
              Lines{fmt::format("{0} {0}", kRounds * kPerRound - good)});
  }

  /// Stops the server without a checkpoint, so that the log is as it was written.
  bool folder_holds_payloads() {
    client_.reset();
    server_.kill();
    bool found = false;
    for (const auto& entry : fs::recursive_directory_iterator(server_.data())) {
      found |= entry.is_regular_file() && slt::read_file(entry).find(kPayload) != std::string::npos;
    }
    start();
    return found;
  }
};

TEST_F(KafkaRecovery, AStreamThatKeepsRowsCountsEachRecordOnce) {
  expect_each_record_once("");
  EXPECT_TRUE(folder_holds_payloads());
}

TEST_F(KafkaRecovery, AStreamThatKeepsNoneReadsThemAgain) {
  expect_each_record_once("retention = '0'");
  EXPECT_FALSE(folder_holds_payloads());
}

TEST_F(KafkaRecovery, WaitsForTheBrokerAndRefusesToLoseRecordsUnasked) {
  kafka_.create_topic("t");
  query("CREATE STREAM s (n INT)" + with("t", "retention = '0'"));
  query("CREATE VIEW total AS SELECT sum(n) FROM s");
  kafka_.produce_values("t", numbered(1, 3));
  EXPECT_TRUE(becomes("SELECT * FROM total", {"6"}));
  EXPECT_TRUE(eventually([&] { return kafka_.committed("freshet-public.s", "t", 0) == 3; }));  // So it is durable.
  client_.reset();
  server_.kill();
  kafka_.set_down();
  server_.launch();
  EXPECT_TRUE(eventually([&] { return server_.log().find("recovery needs the latest records") != std::string::npos; }));
  server_.kill();
  kafka_.set_up();

  kafka_.produce_values("t", more_than_the_mock_keeps());
  EXPECT_ANY_THROW(start());
  EXPECT_TRUE(contains(server_.log(), "has only 0 of the"));
  start({"--accept-lost-records"});
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"NULL"});
}

TEST_F(KafkaRecovery, SaysWhichOffsetsAreGoneAndSkipsNone) {
  kafka_.create_topic("t", 2);
  kafka_.produce_values("t", numbered(0, 1), 0);
  kafka_.produce_values("t", numbered(0, 1), 1);
  query("CREATE STREAM s (n INT)" + with("t"));
  EXPECT_TRUE(becomes("SELECT count(*) FROM s", {"4"}));
  query("ALTER STREAM s PAUSE");
  kafka_.produce_values("t", more_than_the_mock_keeps(), 1);
  const std::vector<KafkaRecord> kept = kafka_.read("t");
  const int64_t first = kept.at(2).offset;
  ASSERT_GT(first, 2);

  query("ALTER STREAM s RESUME");
  EXPECT_TRUE(becomes("SELECT state FROM freshet.sources", {"retrying"}));
  const std::string error = query("SELECT last_error FROM freshet.sources").at(0);
  EXPECT_TRUE(contains(error, fmt::format("offsets 2 to {} of partition 1", first - 1)));
  EXPECT_TRUE(contains(error, fmt::format("RESET TO '1:{}'", first)));
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"4"});
  query(fmt::format("ALTER STREAM s RESET TO '1:{}'", first));
  EXPECT_TRUE(becomes("SELECT count(*) FROM s", {std::to_string(2 + kept.size())}));
}

TEST_F(KafkaRecovery, ATableLoadsThoughItWasPausedAndTheBrokerWasDown) {
  kafka_.create_topic("t");
  for (int first = 1; first < 1000; first += 100) kafka_.produce_values("t", numbered(first, first + 99));
  kafka_.set_delay(std::chrono::milliseconds(100));
  query("CREATE TABLE t (n INT PRIMARY KEY)" + with("t"));
  query("ALTER TABLE t PAUSE");
  kafka_.set_down();
  query("ALTER TABLE t RESUME");
  crash_and_restart();
  EXPECT_TRUE(becomes("SELECT state FROM freshet.sources", {"retrying"}));
  kafka_.set_delay(std::chrono::milliseconds(20));
  kafka_.set_up();
  EXPECT_TRUE(becomes("SELECT state FROM freshet.sources", {"running"}));
  EXPECT_EQ(query("SELECT count(*) FROM t"), Lines{"1000"});
  kafka_.set_down();  // The server must still stop.
}

}  // namespace
}  // namespace freshet::testing
