// Event time over the partitions of a topic.

#include <thread>

#include "tests/support/kafka_test.h"

namespace freshet::testing {
namespace {

class KafkaTime : public KafkaTest {
 protected:
  /// The stream s of seconds since 1970, and a view of its closed minutes.
  void create_stream(std::string_view more = {}) {
    query("CREATE STREAM s (n TIMESTAMP, WATERMARK FOR n AS n)" +
          with("t", fmt::format("timestamp_unit = 'seconds'{}{}", more.empty() ? "" : ", ", more)));
    query(
        "CREATE VIEW minutes AS SELECT extract(epoch FROM window_start)::int / 60 AS minute, count(*) "
        "FROM TUMBLE(s, n, INTERVAL '1' MINUTE) GROUP BY window_start, window_end EMIT FINAL");
  }

  void produce(int32_t partition, const std::vector<int>& seconds) {
    Lines values;
    for (const int second : seconds) values.push_back(numbered(second, second).front());
    kafka_.produce_values("t", values, partition);
  }
};

TEST_F(KafkaTime, EachPartitionJudgesItsOwnRecords) {
  kafka_.create_topic("t", 2);
  create_stream();
  produce(0, {10, 200, 199});
  EXPECT_TRUE(becomes("SELECT extract(epoch FROM n)::int FROM s_late", {"199"}));
  produce(1, {20, 70});  // Far behind the other partition, yet not late.
  EXPECT_TRUE(becomes("SELECT * FROM minutes", {"0 2"}));
  produce(1, {500});
  EXPECT_TRUE(becomes("SELECT * FROM minutes ORDER BY 1", {"0 2", "1 1"}));
  EXPECT_EQ(query("SELECT count(*) FROM s_late"), Lines{"1"});
}

TEST_F(KafkaTime, AnEmptyPartitionFallsIdleButABacklogDoesNot) {
  kafka_.create_topic("t", 3);
  produce(0, {6000});
  for (int minute = 0; minute < 20; ++minute) kafka_.produce_values("t", numbered(minute * 60, minute * 60 + 59), 1);
  kafka_.append_commit_marker("t", 1);
  kafka_.set_delay(std::chrono::milliseconds(60));  // Each fetch gives one minute, and takes longer than idle_timeout.
  create_stream("idle_timeout = '20 milliseconds'");
  EXPECT_TRUE(becomes("SELECT count(*), sum(count) FROM minutes", {"20 1200"}));
  EXPECT_EQ(query("SELECT count(*) FROM s_late"), Lines{"0"});
}

TEST_F(KafkaTime, SilenceClosesTheLastWindowButAnOutageIsNotSilence) {
  kafka_.create_topic("t");
  produce(0, {59});
  create_stream("idle_timeout = '100 milliseconds'");
  EXPECT_TRUE(becomes("SELECT * FROM minutes", {"0 1"}));

  kafka_.set_down();
  EXPECT_TRUE(becomes("SELECT state, last_error LIKE '%Connection refused%' FROM freshet.sources", {"retrying t"}));
  const std::string watermark = "SELECT watermark FROM freshet.watermarks WHERE name = 'minutes'";
  const Lines held = query(watermark);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  EXPECT_EQ(query(watermark), held);

  kafka_.set_up();
  produce(0, {179});
  EXPECT_TRUE(becomes("SELECT * FROM minutes ORDER BY 1", {"0 1", "2 1"}));
  EXPECT_TRUE(becomes("SELECT state FROM freshet.sources", {"running"}));
}

TEST_F(KafkaTime, AVersionedTableServesATemporalJoin) {
  for (const std::string format : {"json", "debezium-json"}) {
    const auto version = [&](int rate, int hour) {
      const std::string row = fmt::format(R"({{"id": 1, "rate": {}, "ts": "2024-01-01T{}:00:00"}})", rate, hour);
      return KafkaRecord{R"({"id": 1})", format == "json" ? row : R"({"op": "u", "after": )" + row + "}"};
    };
    kafka_.create_topic(format);
    kafka_.produce(format, {version(1, 10), version(3, 14), version(2, 12)});
    query("CREATE TABLE rates (id INT PRIMARY KEY, rate INT, ts TIMESTAMP, WATERMARK FOR ts AS ts)" +
          with(format, "format = '" + format + "'"));
    query("CREATE STREAM s (id INT, ts TIMESTAMP, WATERMARK FOR ts AS ts)");
    query("CREATE VIEW v AS SELECT s.ts, rate FROM s JOIN rates FOR SYSTEM_TIME AS OF s.ts ON s.id = rates.id");
    query("INSERT INTO s VALUES (1, '2024-01-01 11:00'), (1, '2024-01-01 13:00'), (1, '2024-01-01 15:00')");
    EXPECT_TRUE(becomes("SELECT rate FROM v ORDER BY ts", {"1", "2", "3"}));
    EXPECT_EQ(query("SELECT rate FROM rates"), Lines{"3"});
    query("DROP STREAM s CASCADE");
    query("DROP TABLE rates");
  }
}

}  // namespace
}  // namespace freshet::testing
