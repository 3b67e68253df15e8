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

TEST_F(KafkaRecovery, RowsThatAreReadAgainKeepTheirTimesAndTheirLateness) {
  kafka_.create_topic("t");
  query("CREATE STREAM s (n TIMESTAMP, at AS PROCTIME(), WATERMARK FOR n AS n)" +
        with("t", "retention = '0', timestamp_unit = 'seconds'"));
  const auto produce = [&](const std::vector<int>& seconds, const std::string& read) {
    Lines values;
    for (const int second : seconds) values.push_back(numbered(second, second).front());
    kafka_.produce_values("t", values);
    ASSERT_TRUE(becomes("SELECT rows_read FROM freshet.sources", {read}));
  };
  query("CREATE VIEW early AS SELECT extract(epoch FROM n)::int AS second, at FROM s");
  produce({10, 30, 20}, "3");
  query("CREATE VIEW later AS SELECT extract(epoch FROM n)::int AS second FROM s");
  query("ALTER STREAM s ADVANCE WATERMARK TO '1970-01-01 00:00:50'");
  produce({40, 60}, "5");
  query("ALTER STREAM s RESET TO OFFSET 3");
  produce({70}, "8");
  query("ALTER STREAM s PAUSE");  // Returns once all before it is durable.
  const Lines times = query("SELECT * FROM early ORDER BY 1, 2");

  crash_and_restart();
  EXPECT_EQ(query("SELECT * FROM early ORDER BY 1, 2"), times);
  EXPECT_EQ(query("SELECT second FROM early ORDER BY 1"), (Lines{"10", "30", "60", "60", "70"}));
  EXPECT_EQ(query("SELECT second FROM later ORDER BY 1"), (Lines{"60", "60", "70"}));
  EXPECT_EQ(query("SELECT extract(epoch FROM n)::int FROM s_late ORDER BY 1"), (Lines{"20", "40", "40"}));
}

/// The server is killed while only Kafka has the records 1 to 3 of a stream. Record 100 is in a checkpoint.
class KafkaLostRecords : public KafkaTest {
 protected:
  void SetUp() override {
    start();
    kafka_.create_topic("t");
    query("CREATE STREAM s (n INT)" + with("t", "retention = '0'"));
    query("CREATE VIEW total AS SELECT sum(n) FROM s");
    kafka_.produce_values("t", numbered(100, 100));
    ASSERT_TRUE(becomes("SELECT * FROM total", {"100"}));
    query("CHECKPOINT");
    kafka_.produce_values("t", numbered(1, 3));
    ASSERT_TRUE(becomes("SELECT * FROM total", {"106"}));
    query("ALTER STREAM s PAUSE");  // Returns once all before it is durable.
    client_.reset();
    server_.kill();
  }
};

TEST_F(KafkaLostRecords, RecoveryWaitsForTheBrokerAndCanBeStopped) {
  kafka_.set_down();
  server_.launch();
  ASSERT_TRUE(eventually([&] { return contains(server_.log(), "pass --accept-lost-records"); })) << server_.log();
  server_.stop();
  kafka_.set_up();
  start();
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"106"});
}

TEST_F(KafkaLostRecords, TheFlagStartsWithoutTheBroker) {
  kafka_.set_down();
  start({"--accept-lost-records"});
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"100"});
  kafka_.set_up();
  kafka_.produce_values("t", numbered(20, 20));
  query("ALTER STREAM s RESUME");
  EXPECT_TRUE(becomes("SELECT * FROM total", {"120"}));
}

TEST_F(KafkaLostRecords, OnlyTheFlagStartsWithoutExpiredRecordsAndItIsNeededOnce) {
  kafka_.produce_values("t", more_than_the_mock_keeps());
  const Finished refused = run({{kProgram, "serve", "--port", "0", "--data", server_.data()}});
  EXPECT_NE(refused.status, 0);
  EXPECT_TRUE(contains(refused.output, "has only 0 of the"));
  EXPECT_TRUE(contains(refused.output, "pass --accept-lost-records"));

  start({"--accept-lost-records"});
  EXPECT_TRUE(contains(server_.log(), "has only 0 of the"));
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"100"});
  crash_and_restart();
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"100"});
}

TEST_F(KafkaRecovery, AResetOfOnePartitionRepeatsNothingOfAnotherThatIsBeingRead) {
  kafka_.create_topic("t", 2);
  for (int first = 1; first < 300; first += 10) kafka_.produce_values("t", numbered(first, first + 9), 0);
  kafka_.set_delay(std::chrono::milliseconds(40));  // Each fetch gives ten records, and RESET lasts for several.
  query("CREATE STREAM s (n INT)" + with("t"));
  ASSERT_TRUE(becomes("SELECT count(*) > 0 FROM s", {"t"}));
  query("ALTER STREAM s RESET TO '1:0'");
  EXPECT_EQ(outcome("ALTER STREAM s RESET TO '1:7'"), "22023");  // The source goes on after this too.
  kafka_.set_delay({});
  ASSERT_TRUE(becomes("SELECT max(n) FROM s", {"300"}));
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"300"});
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
