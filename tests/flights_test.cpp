// A year of real departures through psql's \copy, against results from Flink and PostgreSQL.

#include "server/slt/judge.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

enum class Views : uint8_t { BeforeLoad, AfterLoad };

void check_flights(int workers, Views views) {
  const fs::path shared = fs::path(kSourceFolder).parent_path() / "shared";
  if (!fs::exists(shared / "data/flights.csv.gz")) GTEST_SKIP() << "the data is not in " << shared;
  const std::string schema = slt::read_file(shared / "conformance/flights/schema.sql");
  const size_t stream = schema.find("CREATE STREAM flights");
  const slt::Script script = slt::parse_script(slt::read_file(shared / "conformance/flights/tumble.slt"));

  slt::ThrowawayServer server(kProgram);
  server.flags = {"--workers", std::to_string(workers)};
  server.start();
  const auto run_records = [&](slt::Record::Kind kind) {
    SqlClient client(server.port());
    slt::Judge judge(script.layout);
    for (const slt::Record& record : script.records) {
      if (record.kind != kind) continue;
      EXPECT_EQ(judge.check(record, client.execute(record.sql)).value_or(""), "") << "tumble.slt:" << record.line;
    }
  };

  SqlClient client(server.port());
  query(client, schema.substr(stream, schema.find(';', stream) - stream));
  if (views == Views::BeforeLoad) run_records(slt::Record::Kind::Statement);
  const Finished load =
      psql(server.port(), shared / "data",
           {"-c", R"(\copy flights FROM PROGRAM 'gzip -dc flights.csv.gz' (FORMAT csv, HEADER true))"});
  ASSERT_TRUE(contains(load.output, "COPY 328521"));
  query(client, "ALTER STREAM flights ADVANCE WATERMARK TO 'infinity'");
  if (views == Views::AfterLoad) run_records(slt::Record::Kind::Statement);
  run_records(slt::Record::Kind::Query);

  SCOPED_TRACE("after a restart");
  server.stop();
  server.start();
  run_records(slt::Record::Kind::Query);
  server.stop();
}

TEST(Flights, ViewsBeforeTheLoadOnOneWorker) { check_flights(1, Views::BeforeLoad); }
TEST(Flights, ViewsBeforeTheLoadOnFourWorkers) { check_flights(4, Views::BeforeLoad); }
TEST(Flights, ViewsAfterTheLoadOnOneWorker) { check_flights(1, Views::AfterLoad); }
TEST(Flights, ViewsAfterTheLoadOnFourWorkers) { check_flights(4, Views::AfterLoad); }

}  // namespace
}  // namespace freshet::testing
