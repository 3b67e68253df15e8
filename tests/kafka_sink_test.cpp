// Sinks into a topic. The mock shows aborted records too, so exactly once through crashes is left to tests/interop.

#include "tests/support/kafka_test.h"
#include "tests/support/manual.h"

namespace freshet::testing {
namespace {

class KafkaSink : public KafkaTest {
 protected:
  std::vector<KafkaRecord> delivered(const std::string& topic) {
    EXPECT_TRUE(becomes("SELECT DISTINCT state, lag FROM freshet.sinks", {"running 0"}));
    return kafka_.read(topic);
  }

  /// Each record as its key and its value.
  Lines delivered_text(const std::string& topic) {
    Lines lines;
    for (const KafkaRecord& record : delivered(topic)) {
      lines.push_back(record.key.value_or("NULL") + " " + record.value.value_or("NULL"));
    }
    return lines;
  }
};

TEST_F(KafkaSink, WithNoKeyAllGoesInOrderToOnePartition) {
  kafka_.create_topic("t", 4);
  query("CREATE STREAM s (n INT)");
  query("INSERT INTO s SELECT generate_series(0, 2999)");
  query("CREATE SINK k FROM s" + with("t", "format = 'csv'"));
  query("INSERT INTO s SELECT generate_series(3000, 5999)");
  const std::vector<KafkaRecord> records = delivered("t");
  ASSERT_EQ(records.size(), 6000U);
  for (size_t n = 0; n < records.size(); ++n) {
    ASSERT_EQ(std::tuple(records[n].partition, records[n].key, records[n].value),
              std::tuple(0, std::optional<std::string>(), std::to_string(n)));
  }
}

TEST_F(KafkaSink, PartitionsAsTheJavaClientDoes) {
  constexpr int kPartitions = 13;
  // The hashes are those in UtilsTest of Apache Kafka.
  const std::map<std::string, int32_t> hashes = {{"21", -973932308},
                                                 {"foobar", -790332482},
                                                 {"a-little-bit-long-string", -985981536},
                                                 {"a-little-bit-longer-string", -1486304829},
                                                 {"lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8", -58897971},
                                                 {"abc", 479470107}};
  query("CREATE STREAM s (word TEXT)");
  for (const auto& [word, hash] : hashes) query("INSERT INTO s VALUES ('" + word + "')");
  const std::map<std::string, std::string> options = {{"keyed", "format = 'csv', key = 'word'"},
                                                      {"routed", "format = 'csv', partition_by = 'lower(word)'"}};
  for (const auto& [topic, more] : options) {
    kafka_.create_topic(topic, kPartitions);
    query("CREATE SINK " + topic + " FROM s" + with(topic, more));
    const std::vector<KafkaRecord> records = delivered(topic);
    EXPECT_EQ(records.size(), hashes.size());
    for (const KafkaRecord& record : records) {
      EXPECT_EQ(record.partition, (hashes.at(*record.value) & 0x7fffffff) % kPartitions) << *record.value;
    }
  }
}

TEST_F(KafkaSink, AHavingViewGivesATombstoneOnlyForAKeyThatWasThere) {
  kafka_.create_topic("t");
  query("CREATE TABLE t (id INT PRIMARY KEY, shop INT)");
  query("CREATE VIEW busy AS SELECT shop, count(*) AS n FROM t GROUP BY shop HAVING count(*) > 1");
  query("CREATE SINK k FROM busy" + with("t"));
  for (const char* change : {"INSERT INTO t VALUES (1, 7), (2, 8)", "INSERT INTO t VALUES (3, 7)",
                             "INSERT INTO t VALUES (4, 7)", "DELETE FROM t WHERE id IN (2, 3, 4)", "DELETE FROM t"}) {
    query(change);
  }
  EXPECT_EQ(delivered_text("t"),
            Lines({R"({"shop":7} {"shop":7,"n":2})", R"({"shop":7} {"shop":7,"n":3})", R"({"shop":7} NULL)"}));
}

TEST_F(KafkaSink, ShiftingEveryKeyLosesNoRow) {
  query("CREATE TABLE t (id INT PRIMARY KEY, was INT, day DATE, clock TIME)");
  query(
      "INSERT INTO t SELECT n, n, DATE '1969-01-01' + n, TIME '00:00:00.5' + n * INTERVAL '1 s' FROM "
      "generate_series(1, 10000) n");
  const std::map<std::string, std::string> formats = {{"plain", "json"}, {"changes", "debezium-json"}};
  for (const auto& [name, format] : formats) {
    kafka_.create_topic(name, 3);
    query("CREATE SINK to_" + name + " FROM t" + with(name, "format = '" + format + "'"));
    query("CREATE TABLE " + name + " (id INT PRIMARY KEY, was INT, day DATE, clock TIME)" +
          with(name, "format = '" + format + "'"));
  }
  query("UPDATE t SET id = id + 1");

  std::map<std::string, std::string> compacted;
  for (const KafkaRecord& record : delivered("plain")) {
    if (record.value) {
      compacted[*record.key] = *record.value;
    } else {
      EXPECT_EQ(compacted.erase(*record.key), 1U) << *record.key;
    }
  }
  EXPECT_EQ(compacted.size(), 10'000U);
  for (int id = 2; id <= 10'001; ++id) {
    ASSERT_TRUE(contains(compacted[fmt::format(R"({{"id":{}}})", id)], fmt::format(R"("was":{},)", id - 1)));
  }
  for (const auto& [name, format] : formats) {
    EXPECT_TRUE(becomes(
        fmt::format("SELECT count(*), count(t.id), count({0}.id) FROM t FULL JOIN {0} USING (id, was, day, clock)",
                    name),
        {"10000 10000 10000"}));
  }
}

TEST_F(KafkaSink, SpoolsWhileTheBrokerIsDownAndThenWaitsForRoomInItsQueue) {
  kafka_.create_topic("t");
  query("CREATE STREAM s (n INT)");
  query("CREATE VIEW total AS SELECT count(*) FROM s");
  query("CREATE SINK k FROM s" + with("t", R"(format = 'csv', "kafka.queue.buffering.max.messages" = '1000')"));
  EXPECT_EQ(delivered("t").size(), 0U);
  kafka_.set_down();
  query("INSERT INTO s SELECT generate_series(1, 20000)");
  EXPECT_TRUE(becomes("SELECT state, last_error LIKE '%Connection refused%' FROM freshet.sinks", {"retrying t"}));
  query("INSERT INTO s VALUES (20001)");
  EXPECT_EQ(query("SELECT * FROM total"), Lines{"20001"});
  client_.reset();
  server_.stop();
  start();

  kafka_.set_up();
  const std::vector<KafkaRecord> records = delivered("t");
  ASSERT_EQ(records.size(), 20'001U);
  for (size_t i = 0; i < records.size(); ++i) ASSERT_EQ(records[i].value, std::to_string(i + 1));
}

TEST_F(KafkaSink, ShowsWhyARecordIsRefused) {
  kafka_.create_topic("t");
  query("CREATE STREAM s (note TEXT)");
  query("CREATE SINK k FROM s" + with("t", R"(format = 'csv', "kafka.message.max.bytes" = '2000')"));
  kafka_.refuse_records(true);
  query("INSERT INTO s VALUES ('a')");
  EXPECT_TRUE(
      becomes("SELECT state, last_error LIKE '%failed to validate record%' FROM freshet.sinks", {"retrying t"}));
  kafka_.refuse_records(false);
  EXPECT_EQ(delivered_text("t"), Lines{"NULL a"});
  query("INSERT INTO s VALUES (repeat('x', 3000))");
  EXPECT_TRUE(becomes("SELECT last_error LIKE 'a record of 3000 bytes is too large%' FROM freshet.sinks", {"t"}));
}

TEST_F(KafkaSink, RefusesWhatCannotWork) {
  kafka_.create_topic("t");
  kafka_.deny_topic("missing");
  query("CREATE STREAM s (n INT)");
  const std::string create = "CREATE SINK k FROM s";
  EXPECT_TRUE(contains(refusal(create + with("missing")), "topic \"missing\" does not exist"));
  EXPECT_TRUE(contains(refusal(create + with("t", "start = 'latest'")), "\"start\" is not known"));
  EXPECT_TRUE(contains(refusal(create + with("t", R"("kafka.fetch.min.bytes" = '9')")), "consumer property"));
  EXPECT_EQ(outcome(create + with("t", R"("kafka.acks" = '1')")), "0A000");
  kafka_.set_down();
  EXPECT_TRUE(contains(refusal(create + with("t")), "Connection refused"));
  EXPECT_EQ(query("SELECT name FROM freshet.sinks"), Lines{});
}

TEST_F(KafkaSink, TheManualsExamplesRun) {
  for (const char* topic : {"orders", "customers", "spending"}) kafka_.create_topic(topic);
  kafka_.produce("customers", {{"1", R"({"name": "Ann"})"}});
  kafka_.produce_values("orders", {R"({"customer": 1, "amount": 9.5, "ts": "2024-01-01T10:00:00Z"})"});
  run_marked_blocks(server_.port(), "kafka.md", "kafka", {{"kafka:9092", kafka_.brokers()}});
  EXPECT_TRUE(becomes("SELECT name FROM customers", {"Ann"}));
  EXPECT_TRUE(becomes("SELECT * FROM spending", {"1 9.50"}));
  EXPECT_EQ(delivered_text("spending"), Lines{R"({"customer":1} {"customer":1,"total":9.50})"});
}

}  // namespace
}  // namespace freshet::testing
