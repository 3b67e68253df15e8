// Avro and Protobuf through Kafka, on the mock cluster and a mock registry.

#include <fmt/format.h>

#include "connectors/http/testing/mock_registry.h"
#include "connectors/kafka/testing/mock_kafka.h"
#include "tests/support/manual.h"

namespace freshet::testing {
namespace {

using namespace std::string_literals;

class SchemaFormats : public ServerTest {
 protected:
  std::string with(const std::string& topic, const std::string& format) {
    if (topics_.insert(topic).second) kafka_.create_topic(topic);
    return fmt::format(" WITH (connector = 'kafka', brokers = '{}', topic = '{}', format = '{}', registry = '{}')",
                       kafka_.brokers(), topic, format, registry_.url());
  }

  void expect_in_time(const std::string& sql, const Lines& rows) {
    eventually([&] { return query(sql) == rows; });
    EXPECT_EQ(query(sql), rows) << sql;
  }

  uint32_t add_schema(const std::string& fields) {
    return registry_.add("in-value", {R"({"type":"record","name":"R","fields":[)" + fields + "]}"});
  }

  MockKafka kafka_;
  MockRegistry registry_;
  std::set<std::string> topics_;
};

TEST_F(SchemaFormats, ChangesComeBackThroughASinkAndASource) {
  const std::string columns =
      " (id INT PRIMARY KEY, name VARCHAR(20), price NUMERIC(10, 2), share NUMERIC, day DATE, clock TIME,"
      " at TIMESTAMPTZ, doc JSONB, tags TEXT[], raw BYTEA)";
  query("CREATE TABLE items" + columns);
  query(R"(INSERT INTO items VALUES
             (0, '', 0, 0.10, '1969-12-31', '24:00', '1969-12-31 23:59:59.999999Z', 'null', '{}', ''),
             (1, 'żółw', -12.5, 1e-30, '2024-02-29', '01:02:03.5', '2024-02-29 12:00+02', '{"a": [1.50]}', '{a,""}', '\x00'),
             (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL))");
  const Lines formats{"avro", "protobuf", "debezium-avro"};
  for (const std::string& format : formats) {
    query(fmt::format(R"(CREATE SINK "to {}" FROM items{})", format, with(format, format)));
    query(fmt::format(R"(CREATE TABLE "{}"{}{})", format, columns, with(format, format)));
  }
  for (const char* change :
       {"SELECT 1", "UPDATE items SET price = 7, tags = NULL WHERE id = 1; DELETE FROM items WHERE id = 0"}) {
    query(change);
    for (const std::string& format : formats) {
      expect_in_time(fmt::format(R"(SELECT * FROM "{}" ORDER BY id)", format),
                     query("SELECT * FROM items ORDER BY id"));
    }
  }
  EXPECT_EQ(query("SELECT reason FROM freshet.dead_letters"), Lines{});
  EXPECT_EQ(registry_.versions("avro-key").size(), 1);
  EXPECT_EQ(registry_.versions("protobuf-value").at(0).type, "PROTOBUF");
}

TEST_F(SchemaFormats, AWrongMagicByteIsSetAsideWithItsBytes) {
  add_schema(R"({"name":"id","type":"int"})");
  query("CREATE STREAM s (id INT)" + with("in", "avro"));
  kafka_.produce_values("in", {"\0\0\0\0\1\2"s, "\7\0\0\0\1\4"s, "\0\0\0\0\5\4"s, "\0\0\0\0\1\6"s});
  expect_in_time("SELECT id FROM s ORDER BY id", {"1", "3"});
  expect_in_time(
      "SELECT position, value, reason FROM freshet.dead_letters ORDER BY position",
      {"partition 0, offset 1 \\x070000000104 wrong magic byte 0x07: a record with a schema id starts with 0x00",
       "partition 0, offset 2 \\x000000000504 the registry has no schema 5"});
}

TEST_F(SchemaFormats, WaitingForTheRegistryIsNotSilence) {
  std::atomic<bool> is_asked = false;
  std::atomic<bool> answers = false;
  const MockHttpServer slow([&](const MockHttpServer::Request& request) -> MockHttpServer::Response {
    if (!request.target.starts_with("/schemas/ids/")) return {.status = 200, .body = "[]"};
    is_asked = true;
    eventually([&] { return answers.load(); });
    return {.status = 200,
            .body = R"({"schema": "{\"type\":\"record\",\"name\":\"R\",)"
                    R"(\"fields\":[{\"name\":\"id\",\"type\":\"int\"}]}"})"};
  });
  kafka_.create_topic("in");
  query(
      fmt::format("CREATE STREAM s (id INT, ts TIMESTAMP DEFAULT '2100-01-01', WATERMARK FOR ts AS ts) WITH ("
                  "connector = 'kafka', brokers = '{}', topic = 'in', format = 'avro', registry = '{}',"
                  "idle_timeout = '1 millisecond')",
                  kafka_.brokers(), slow.url()));
  query("ALTER STREAM s ADVANCE WATERMARK TO '2024-01-01'");
  const auto moves = [&] {
    const std::string sql = "SELECT watermark FROM freshet.watermarks WHERE name = 's'";
    const Lines before = query(sql);
    std::this_thread::sleep_for(std::chrono::milliseconds(600));  // Two ticks of the clock.
    return query(sql) != before;
  };
  EXPECT_TRUE(eventually(moves));
  kafka_.produce_values("in", {"\0\0\0\0\1\2"s});
  ASSERT_TRUE(eventually([&] { return is_asked.load(); }));
  EXPECT_TRUE(!moves() || !moves() || !moves() || !moves());
  answers = true;
  expect_in_time("SELECT id FROM s", {"1"});
}

TEST_F(SchemaFormats, ANewSchemaWaitsOutAnOutageOfTheRegistry) {
  add_schema(R"({"name":"id","type":"int"})");
  add_schema(R"({"name":"note","type":"string"}, {"name":"id","type":"long"})");
  query("CREATE STREAM s (id INT, note TEXT)" + with("in", "avro"));
  kafka_.produce_values("in", {"\0\0\0\0\1\2"s});
  expect_in_time("SELECT * FROM s", {"1 NULL"});

  registry_.set_down(true);
  EXPECT_EQ(outcome("CREATE STREAM other (id INT)" + with("in", "avro")), "08000");
  kafka_.produce_values("in", {"\0\0\0\0\2\2n\4"s, "\0\0\0\0\1\6"s});
  expect_in_time("SELECT last_error LIKE '%registry answered with status 503%' FROM freshet.sources", {"t"});
  registry_.set_down(false);
  expect_in_time("SELECT * FROM s ORDER BY id", {"1 NULL", "2 n", "3 NULL"});
  EXPECT_EQ(query("SELECT reason FROM freshet.dead_letters"), Lines{});
}

TEST_F(SchemaFormats, ASinkThatWouldRegisterNothingRefusesARegistry) {
  query("CREATE TABLE t (id INT PRIMARY KEY)");
  std::string options = with("out", "json");
  EXPECT_EQ(outcome("CREATE SINK k FROM t" + options), "0A000");
  EXPECT_EQ(outcome("CREATE SINK k FROM t" + options.insert(options.size() - 1, ", key_format = 'avro'")), "ok");
  EXPECT_EQ(registry_.versions("out-key").size(), 1);
}

TEST_F(SchemaFormats, TheRegistrysCertificateIsChecked) {
  const TempFolder folder;
  const std::string certificate = folder.path() / "certificate";
  const std::string key = folder.path() / "key";
  const fs::path log = folder.path() / "log";
  ASSERT_EQ(run({{"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-out",
                  certificate, "-keyout", key}})
                .status,
            0);
  write_file(log, "");
  const slt::Process page(
      {{"openssl", "s_server", "-accept", "127.0.0.1:0", "-www", "-cert", certificate, "-key", key}}, log);
  ASSERT_TRUE(eventually([&] { return static_cast<bool>(contains(slt::read_file(log), "127.0.0.1:")); }));
  const std::string said = slt::read_file(log);
  const int port = std::stoi(said.substr(said.rfind(':') + 1));

  kafka_.create_topic("in");
  const auto create = [&](std::string_view host, const std::string& more) {
    return outcome(
        fmt::format("CREATE STREAM s (id INT) WITH (connector = 'kafka', brokers = '{}', topic = 'in',"
                    " format = 'avro', registry = 'https://{}:{}'{})",
                    kafka_.brokers(), host, port, more));
  };
  const std::string trust = ", registry_ca_file = '" + certificate + "'";
  EXPECT_EQ(create("localhost", ""), "08006");
  EXPECT_EQ(create("127.0.0.1", trust), "08006");
  EXPECT_EQ(create("localhost", trust), "08P01");  // It gets an answer, which is no registry's.
}

TEST_F(SchemaFormats, TheManualsExamplesRun) {
  for (const char* topic : {"orders", "copies", "readings"}) kafka_.create_topic(topic);
  run_marked_blocks(server_.port(), "avro-protobuf.md", "kafka",
                    {{"localhost:9092", kafka_.brokers()}, {"http://localhost:8081", registry_.url()}});
  kafka_.produce_values("readings", {"\x0a\x01s\x11\0\0\0\0\0\0\xf8\x3f"s});
  expect_in_time("SELECT * FROM readings", {"s 1.5"});
}

}  // namespace
}  // namespace freshet::testing
