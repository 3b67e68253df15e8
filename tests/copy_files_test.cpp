// Files as people save them, through COPY's JSON and HEADER names: the same rows, or a message that names the cause.

#include <fmt/format.h>

#include "connectors/kafka/testing/mock_kafka.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using namespace std::string_literals;

constexpr const char* kCsv = "FORMAT csv, HEADER names";
constexpr const char* kJson = "FORMAT json";

struct File {
  std::string options;
  std::string bytes;
  std::string cause;
};

class CopyFiles : public ServerTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE TABLE t (id INT PRIMARY KEY, name TEXT, day DATE, price NUMERIC(6,2) DEFAULT 9.5 CHECK (price > 0))");
  }

  slt::Reply copy(const std::string& options, const std::string& bytes, const char* target = "t") {
    return client_->execute(fmt::format("COPY {} FROM STDIN ({})", target, options), bytes);
  }

  Lines dead_letters() {
    return query(
        "SELECT position, encode(value, 'escape') FROM freshet.dead_letters ORDER BY length(position), position");
  }
};

TEST_F(CopyFiles, GiveTheSameRowsAsKafkaMessagesDo) {
  const std::string one = R"({"id":1,"name":"Zoë, Jr","day":"2024-01-31","price":9.50})";
  const std::string two = R"({"id":2,"name":null,"day":"2024-02-01"})";
  const Lines rows = {"1 Zoë, Jr 2024-01-31 9.50", "2 NULL 2024-02-01 9.50"};
  const std::string csv = "format = 'csv', header = true";
  const std::string json = "format = 'json'";
  MockKafka kafka;
  int topics = 0;
  for (const auto& [options, kafka_options, bytes] : std::vector<std::array<std::string, 3>>{
           {kCsv, csv, "id,name,day,price\n1,\"Zoë, Jr\",2024-01-31,9.5\n2,,2024-02-01,9.50\n"},
           {kCsv, csv, "\xef\xbb\xbf\"ID\",Name,DAY\r\n1,\"Zoë, Jr\",2024-01-31\r\n\r\n2,,2024-02-01"},
           {kCsv, csv, "day,name , id\r2024/01/31,\"Zoë, Jr\",1\r\"Feb 1, 2024\",,2\r"},
           {kCsv, csv, ",id,name,day,remark\n0,1,\"Zoë, Jr\",31-Jan-2024,x\n1,2,,20240201,y\n\n,,,,\n  \n"},
           {kCsv + ", DELIMITER ';', NULL 'NA'"s, csv + ", delimiter = ';', null = 'NA'",
            "name;id;day\nZoë, Jr;1;2024-01-31T00:00:00\nNA;2;2/1/2024\n"},
           {"HEADER names", csv + ", delimiter = '\t', null = '\\N'",
            "name\tid\tday\nZoë, Jr\t1\t2024-01-31\n\\N\t2\t2024-02-01\n"},
           {kJson, json, one + "\n" + two + "\n"},
           {kJson, json, "\xef\xbb\xbf" + one + "\r\n\r\n" + two},
           {kJson, json, "[" + one + "," + two + "]"},
           {kJson, json,
            "[\r\n  {\r\n    \"Day\": \"January 31, 2024\",\r\n    \"NAME\": \"Zo\\u00eb, Jr\",\r\n    \"ID\": "
            "\"1\"\r\n"
            "  },\r\n  {\"id\": 2.0, \"day\": \"2024\\/02\\/01\", \"remark\": [{}]}\r\n]\r\n"},
           {kJson + ", TIMESTAMP_UNIT 'ms'"s, "timestamp_unit = 'ms'", one + R"({"id":2,"day":1706745600000})"},
       }) {
    const slt::Reply reply = copy(options, bytes);
    EXPECT_EQ(reply.error ? reply.error->report : reply.tag, "COPY 2") << bytes;
    EXPECT_EQ(query("SELECT * FROM t ORDER BY id"), rows) << bytes;
    query("DELETE FROM t");

    const std::string topic = fmt::format("s{}", ++topics);
    kafka.create_topic(topic);
    kafka.produce_values(topic, {bytes});
    query(
        fmt::format("CREATE STREAM {0} (id INT, name TEXT, day DATE, price NUMERIC(6,2) DEFAULT 9.5) "
                    "WITH (connector = 'kafka', brokers = '{1}', topic = '{0}', {2})",
                    topic, kafka.brokers(), kafka_options));
  }
  for (int topic = 1; topic <= topics; ++topic) {
    const std::string select = fmt::format("SELECT * FROM s{} ORDER BY id", topic);
    eventually([&] { return !query(select).empty(); });
    EXPECT_EQ(query(select), rows) << select;
    query(fmt::format("DROP STREAM s{}", topic));
  }
}

TEST_F(CopyFiles, OrAMessageThatNamesTheCause) {
  for (const auto& [options, bytes, cause] : std::vector<File>{
           {kCsv, "id;name;day\n1;a;2024-01-31\n", "DELIMITER ';'"},
           {kCsv, "id\tname\n1\ta\n", "separated by tabs"},
           {kCsv, "sep=;\nid;name\n", "spreadsheet's note"},
           {kCsv, "Sales in 2024\nid,name\n1,a\n", "must hold the columns' names"},
           {kCsv, "id,full name,day\n1,a,2024-01-31\n", R"(lacks column "name")"},
           {kCsv, "id,day\n1,31.01.2024\n", "to_date"},
           {kCsv, "id,price\n1,\"9,50\"\n", "decimal point"},
           {kCsv, "id,name\n1,a\n,\n,b\n", "COPY t, line 4"},
           {kCsv, "id, name\n1, a\n", "Spaces after a delimiter"},
           {kCsv, "id,name\n1,Zo\xeb\n", "WINDOWS-1252"},
           {kCsv, "\xff\xfei\0d\0\n\0"s, "UTF-16"},
           {kCsv, "{\"id\":1,\"name\":\"a\"}\n", "seems to be JSON"},
           {kJson, "\xff\xfe[\0{\0}\0]\0"s, "UTF-16"},
           {kJson, "[\0{\0}\0]\0"s, "UTF-16LE"},
           {kJson, "{\"id\":1,\"name\":\"Zo\xeb\"}", "WINDOWS-1252"},
           {kJson, "id,name\n1,a\n", "Each row is an object"},
           {kJson, "{'id': 1}", "double quotes"},
           {kJson, R"({"rows":[{"id":1}]})", R"(Its first names are "rows")"},
           {kJson, "{\"id\":1}\n{\"id\":2,\"day\":1706745600000}", "timestamp_unit"},
           {kJson, "{\"id\":1}\n{\"id\":2,\"day\":\"31/01/2024\"}", R"(COPY t, line 2, column day: "31/01/2024")"},
           {kJson, "[{\"id\":1},\n{\"id\":2}", "cut short"},
           {kJson, "{\"id\":1}\n\n{\"name\":\"no key\"}", "COPY t, line 3"},
           {kJson, "{\"id\":1}\n{\"id\":1}", "COPY t, line 2"},
       }) {
    const slt::Reply reply = copy(options, bytes);
    EXPECT_TRUE(contains(reply.error ? reply.error->report : reply.tag, cause));
  }
  EXPECT_EQ(query("SELECT * FROM t"), Lines{});
}

TEST_F(CopyFiles, BadRowsCanBeSetAside) {
  const slt::Reply reply =
      copy("FORMAT csv, HEADER names, ON_ERROR ignore", "id,price\n1,1\nx,1\n2,-1\n,1\n1,2\n3\n\xff,1\n4,4\n");
  EXPECT_EQ(reply.tag, "COPY 2");
  EXPECT_TRUE(contains(reply.notices.at(0), "6 rows were set aside"));
  const Lines letters = {"line 3 x,1", "line 4 2,-1", "line 5 ,1", "line 6 1,2", "line 7 3", "line 8 \\377,1"};
  EXPECT_EQ(dead_letters(), letters);

  query("BEGIN");
  EXPECT_EQ(copy("ON_ERROR ignore", "bad\n").tag, "COPY 0");
  query("ROLLBACK");
  EXPECT_EQ(outcome("COPY t FROM STDIN (FORMAT csv, ON_ERROR ignore)", "bad\n5,\"open\n"), "22P04");
  server_.stop();
  start();
  EXPECT_EQ(query("SELECT id, price FROM t ORDER BY id"), (Lines{"1 1.00", "4 4.00"}));
  EXPECT_EQ(dead_letters(), letters);
}

TEST_F(CopyFiles, EveryLineOfALargeFileIsARowOrADeadLetter) {
  query(
      "CREATE STREAM s (id INT CHECK (id % 7 <> 0), inverse INT GENERATED ALWAYS AS (1 / (id % 11)) STORED, "
      "tag TEXT DEFAULT 'none')");
  std::string bytes;
  int64_t good = 0;
  int64_t bad = 0;
  for (int line = 1; line <= 60'000; ++line) {
    bytes += line % 1000 == 1 ? "{\"id\":0\n" : fmt::format("{{\"id\":{},\"padding\":\"{:20}\"}}\n", line, "");
    (line % 1000 == 1 || line % 7 == 0 || line % 11 == 0 ? bad : good) += line;
  }
  ASSERT_FALSE(copy("FORMAT json, ON_ERROR ignore", bytes, "s").error);
  EXPECT_EQ(query("SELECT sum(id), min(tag) FROM s"), Lines{fmt::format("{} none", good)});
  EXPECT_EQ(query("SELECT sum(substr(position, 6)::int), min(source) FROM freshet.dead_letters"),
            Lines{fmt::format("{} s", bad)});
}

}  // namespace
}  // namespace freshet::testing
