// Streams and tables that are fed from a topic: rows, metadata, dead letters, positions and refusals.

#include "tests/support/kafka_test.h"

namespace freshet::testing {
namespace {

using KafkaSource = KafkaTest;

TEST_F(KafkaSource, ReadsEveryPartitionAndReportsToAGroup) {
  kafka_.create_topic("t", 3);
  kafka_.produce_values("t", numbered(1, 30'000), 0);
  kafka_.produce_values("t", numbered(30'001, 30'010), 2);
  query("CREATE STREAM s (n INT)" + with("t"));
  query("CREATE STREAM other (n INT)" + with("t", "group = 'mine', start = 'latest'"));
  kafka_.produce_values("t", numbered(30'011, 30'012), 1);

  EXPECT_TRUE(becomes("SELECT count(*), count(DISTINCT n), max(n) FROM s", {"30012 30012 30012"}));
  EXPECT_TRUE(becomes("SELECT n FROM other", {"30011", "30012"}));
  EXPECT_TRUE(becomes("SELECT state, position, lag, rows_read FROM freshet.sources WHERE name = 's'",
                      {"running 0:30000, 1:2, 2:10 0 30012"}));
  EXPECT_TRUE(eventually([&] { return kafka_.committed("freshet-public.s", "t", 0) == 30'000; }));
  EXPECT_TRUE(eventually([&] { return kafka_.committed("mine", "t", 1) == 2; }));
}

TEST_F(KafkaSource, GivesMetadata) {
  kafka_.create_topic("t", 2);
  kafka_.produce("t", {{.key = "a key that is not short",
                        .value = R"({"n": 1})",
                        .partition = 1,
                        .timestamp = 1'700'000'000'123,
                        .headers = {{"trace", "old"}, {"none", std::nullopt}, {"raw", "\xff\x01"}, {"trace", "é"}}},
                       {.key = "\xc3(", .value = R"({"n": 2})", .partition = 1},
                       {.value = "{", .partition = 1},
                       {.value = R"({"n": 4})", .partition = 1, .timestamp = 1}});
  query(
      "CREATE STREAM s (p INT METADATA FROM 'partition', o BIGINT METADATA FROM 'offset', n INT, twice INT GENERATED "
      "ALWAYS AS (n * 2) STORED,"
      " ts TIMESTAMP METADATA FROM 'timestamp', k TEXT METADATA FROM 'key', h JSONB METADATA FROM 'headers',"
      " t TEXT METADATA FROM 'topic')" +
      with("t"));
  query("CREATE STREAM bytes (n INT, k BYTEA METADATA FROM 'key')" + with("t"));
  EXPECT_TRUE(becomes("SELECT * FROM s", {R"(1 0 1 2 2023-11-14 22:13:20.123 a key that is not short )"
                                          R"({"raw": "\\xff01", "none": null, "trace": "é"} t)",
                                          "1 3 4 8 1970-01-01 00:00:00.001 NULL {} t"}));
  EXPECT_TRUE(becomes("SELECT k FROM bytes WHERE n = 2", {"\\xc328"}));
  EXPECT_EQ(query("SELECT position, reason LIKE '%key is not text%' FROM freshet.dead_letters WHERE source = 's'"),
            Lines({"partition 1, offset 1 t", "partition 1, offset 2 f"}));
}

TEST_F(KafkaSource, OnlyWhatARecordLacksTakesTheDefault) {
  const auto feed = [&](const std::string& name, const Lines& values, std::string_view options) {
    kafka_.create_topic(name);
    kafka_.produce_values(name, values, 0);
    query("CREATE STREAM " + name +
          " (n INT, a INT DEFAULT 7, twice INT GENERATED ALWAYS AS (a * 2) STORED,"
          " p INT METADATA FROM 'partition', b TEXT NOT NULL DEFAULT 'none')" +
          with(name, options));
  };
  feed("j", {R"({"n": 1})", R"({"n": 2, "b": null})", R"({"n": 3, "a": null})", R"({"n": 4, "a": 1, "b": "x"})"}, "");
  feed("named", {"n\n1", "n,b\n2,", "n,a\n3,", "b,a,n\nx,1,4"}, "format = 'csv', header = true");
  feed("plain", {"1,7,none", "2,7,", "3,,none", "4,1,x"}, "format = 'csv'");
  for (const std::string name : {"j", "named", "plain"}) {
    EXPECT_TRUE(becomes("SELECT * FROM " + name, {"1 7 14 0 none", "3 NULL NULL 0 none", "4 1 2 0 x"}));
    EXPECT_EQ(query("SELECT position FROM freshet.dead_letters WHERE source = '" + name + "'"),
              Lines({"partition 0, offset 1"}));
  }
}

TEST_F(KafkaSource, KeepsWhatItCannotTakeAndGoesOn) {
  kafka_.create_topic("t");
  kafka_.produce("t", {{.value = R"({"n": 1})"},
                       {.key = "k", .value = R"({"n": 2)"},
                       {.value = R"({"n": "three"})"},
                       {.value = R"({"n": null})"},
                       {.value = R"({"n": 5})"}});
  query("CREATE STREAM s (n INT NOT NULL)" + with("t"));
  EXPECT_TRUE(becomes("SELECT n FROM s", {"1", "5"}));
  EXPECT_EQ(
      query("SELECT position, encode(key, 'escape'), encode(value, 'escape') FROM freshet.dead_letters ORDER BY 1"),
      Lines({R"(partition 0, offset 1 k {"n": 2)", R"(partition 0, offset 2 NULL {"n": "three"})",
             R"(partition 0, offset 3 NULL {"n": null})"}));
}

TEST_F(KafkaSource, ReadsWhatPeopleSaveAsCopyDoes) {
  const std::string columns = " (id INT, name TEXT, day DATE)";
  const std::map<std::string, Lines> variants = {
      {"csv",
       {"\xef\xbb\xbf"
        "1,Ann,2024-01-02\r\n",
        "2,\"B, \"\"b\"\"\",2024-01-03\r\n", "3,\"two\nlines\",\r\n4,\"\",\r\n"}},
      {"json",
       {"\xef\xbb\xbf{\"id\": 1, \"name\": \"Ann\", \"day\": \"2024-01-02\"}\r\n",
        "{\n  \"ID\": 2,\n  \"Name\": \"B, \\\"b\\\"\",\n  \"day\": \"2024-01-03\",\n  \"more\": [1]\n}\n",
        "{\"id\": \"3\", \"name\": \"two\\nlines\", \"day\": null}\n{\"id\": 4, \"name\": \"\"}\n"}}};
  const Lines wanted = {"1 Ann 2024-01-02", "2 B, \"b\" 2024-01-03", "3 two\nlines NULL", "4  NULL"};
  for (const auto& [format, values] : variants) {
    kafka_.create_topic(format);
    kafka_.produce_values(format, values);
    query("CREATE STREAM fed_" + format + columns + with(format, "format = '" + format + "'"));
    query("CREATE STREAM copied_" + format + columns);
    query(fmt::format("COPY copied_{0} FROM STDIN (FORMAT {0})", format), fmt::to_string(fmt::join(values, "")));
    EXPECT_EQ(query("SELECT * FROM copied_" + format), wanted);
    EXPECT_TRUE(becomes("SELECT * FROM fed_" + format, wanted));
  }
}

TEST_F(KafkaSource, UpsertsATableByKey) {
  kafka_.create_topic("t");
  query("CREATE TABLE t (o BIGINT METADATA FROM 'offset', id INT PRIMARY KEY, name TEXT)" + with("t"));
  query("CREATE VIEW names AS SELECT string_agg(name, ',' ORDER BY id) FROM t");
  kafka_.produce(
      "t", {{R"({"id": 1})", R"({"id": 1, "name": "a"})"}, {"2", R"({"name": "b"})"}, {"3", R"({"name": null})"}});
  EXPECT_TRUE(becomes("SELECT * FROM names", {"a,b"}));
  kafka_.produce("t", {{"1", std::nullopt}, {"2", R"({"name": "c"})"}, {"9", std::nullopt}});
  EXPECT_TRUE(becomes("SELECT * FROM t ORDER BY id", {"4 2 c", "2 3 NULL"}));
  EXPECT_EQ(query("SELECT * FROM names"), Lines{"c"});
}

TEST_F(KafkaSource, FollowsDebeziumsChanges) {
  kafka_.create_topic("t");
  kafka_.produce("t", {{R"({"id": 1})", R"({"op": "r", "after": {"id": 1, "name": "a"}})"},
                       {R"({"id": 2})", R"({"op": "c", "after": {"id": 2, "name": "b"}})"},
                       {R"({"id": 3})", R"({"op": "c", "after": {"id": 3, "name": "c"}})"},
                       {R"({"id": 1})", R"({"op": "u", "before": null, "after": {"id": 1, "name": "A"}})"},
                       {R"({"id": 4})", R"({"op": "u", "before": {"id": 2}, "after": {"id": 4, "name": "b"}})"},
                       {R"({"id": 3})", R"({"op": "d", "before": {"id": 3}, "after": null})"},
                       {R"({"id": 3})", std::nullopt}});
  query("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)" + with("t", "format = 'debezium-json'"));
  EXPECT_TRUE(becomes("SELECT * FROM t ORDER BY id", {"1 A", "4 b"}));
  EXPECT_EQ(query("SELECT reason FROM freshet.dead_letters"), Lines{});
}

TEST_F(KafkaSource, ALookupJoinWaitsUntilItsTableHasLoaded) {
  kafka_.create_topic("t");
  for (int first = 1; first < 1000; first += 100) kafka_.produce_values("t", numbered(first, first + 99));
  kafka_.append_commit_marker("t", 0);
  query("CREATE STREAM s (n INT)");
  query("INSERT INTO s VALUES (1), (1000)");
  kafka_.set_delay(std::chrono::milliseconds(50));  // Each fetch gives one of the ten batches.
  query("CREATE TABLE t (n INT PRIMARY KEY)" + with("t"));
  query("CREATE VIEW v AS SELECT s.n, t.n AS found FROM s LEFT JOIN t FOR SYSTEM_TIME AS OF PROCTIME() ON s.n = t.n");
  EXPECT_EQ(query("SELECT * FROM v ORDER BY n"), Lines({"1 1", "1000 1000"}));
}

TEST_F(KafkaSource, PausesResumesAndResets) {
  kafka_.create_topic("t", 2);
  kafka_.produce_values("t", numbered(0, 2), 0);
  kafka_.produce_values("t", numbered(10, 12), 1);
  query("CREATE STREAM s (n INT)" + with("t", "start = '1:2'"));
  const std::string all = "SELECT string_agg(n::text, ' ' ORDER BY n) FROM s";
  EXPECT_TRUE(becomes(all, {"0 1 2 12"}));

  query("ALTER STREAM s PAUSE");
  kafka_.produce_values("t", numbered(3, 3), 0);
  crash_and_restart();
  EXPECT_EQ(query("SELECT state FROM freshet.sources"), Lines{"paused"});
  EXPECT_EQ(query(all), Lines{"0 1 2 12"});
  query("ALTER STREAM s RESUME");
  EXPECT_TRUE(becomes(all, {"0 1 2 3 12"}));

  query("ALTER STREAM s RESET TO '1:1'");
  EXPECT_TRUE(becomes(all, {"0 1 2 3 11 12 12"}));
  query("ALTER STREAM s RESET TO OFFSET 3");
  EXPECT_TRUE(becomes(all, {"0 1 2 3 3 11 12 12"}));
  EXPECT_TRUE(contains(refusal("ALTER STREAM s RESET TO OFFSET 4"), "partition 1 of topic \"t\" has no offset 4"));
  query("ALTER STREAM s RESET TO 'earliest'");
  EXPECT_TRUE(becomes("SELECT count(*) FROM s", {"15"}));
}

TEST_F(KafkaSource, RefusesWhatCannotWork) {
  kafka_.create_topic("t");
  kafka_.deny_topic("missing");
  const auto expect = [&](const std::string& rest, std::string_view code, std::string_view cause) {
    const std::string answer = refusal("CREATE STREAM s " + rest);
    EXPECT_TRUE(answer.starts_with(code)) << answer;
    EXPECT_TRUE(contains(answer, cause));
  };
  const auto options = [&](std::string_view more) { return "(n INT)" + with("t", more); };
  expect("(n INT) WITH (connector = 'kafka', topic = 't')", "22023", "\"brokers\" is missing");
  expect("(n INT)" + with("missing"), "42704", "topic \"missing\" does not exist");
  expect("(n INT)" + with("a, b"), "22023", "Name one topic");
  expect(options("topics = 'u'"), "22023", "\"topics\" is not known");
  expect(options("start = 'oldest'"), "22023", "names no place");
  expect(options("start = '0:0, 0:0'"), "22023", "names no place");
  expect(options("start = '1:0'"), "22023", "has no partition 1");
  expect(options("start = 5"), "22023", "has no offset 5");
  expect(options(R"("kafka.no.such" = 'x')"), "22023", "No such configuration property");
  expect(options(R"("kafka.linger.ms" = '5')"), "22023", "producer property");
  expect(options(R"("kafka.security.protocol" = 'ssl', "kafka.ssl.ca.location" = 'no.pem')"), "22023",
         "ssl.ca.location");
  for (const char* property :
       {"plugin.library.paths", "ssl.engine.location", "sasl.kerberos.kinit.cmd", "group.id", "enable.auto.commit",
        "topic.auto.offset.reset", "isolation.level", "transactional.id"}) {
    expect(options(fmt::format(R"("kafka.{}" = 'x')", property)), "0A000", property);
  }
  expect("(n INT METADATA FROM 'offset')" + with("t"), "42804", "Declare it as bigint");
  expect("(n INT METADATA FROM 'leader')" + with("t"), "22023", "no metadata \"leader\"");
  EXPECT_TRUE(refusal("CREATE TABLE t (k TEXT METADATA FROM 'key' PRIMARY KEY)" + with("t")).starts_with("0A000"));
  kafka_.set_down();
  expect(options(""), "08006", "Connection refused");
  EXPECT_EQ(query("SELECT name FROM freshet.sources"), Lines{});
}

}  // namespace
}  // namespace freshet::testing
