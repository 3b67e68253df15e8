// A year of real departures through psql's \copy, against results from Flink and PostgreSQL.

#include <fmt/format.h>

#include "server/slt/judge.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

enum class Views : uint8_t { BeforeLoad, AfterLoad };

using Variant = std::tuple<std::string, int, Views>;  // The file and the workers.

class Flights : public ::testing::TestWithParam<Variant> {
 protected:
  void SetUp() override {
    if (!fs::exists(shared_ / "data/flights.csv.gz")) GTEST_SKIP() << "the data is not in " << shared_;
    script_ = slt::parse_script(slt::read_file(shared_ / "conformance/flights" / (file_ + ".slt")));
    server_.flags = {"--workers", std::to_string(std::get<int>(GetParam()))};
    server_.start();
  }

  void run_records(slt::Record::Kind kind) {
    SqlClient client(server_.port());
    slt::Judge judge(script_.layout);
    for (const slt::Record& record : script_.records) {
      if (record.kind != kind) continue;
      EXPECT_EQ(judge.check(record, client.execute(record.sql)).value_or(""), "") << file_ << ".slt:" << record.line;
    }
  }

  void write(const std::string& sql) {
    SqlClient client(server_.port());
    query(client, sql);
  }

  void load(std::string_view name, int rows) {
    const std::string copy = fmt::format(R"(\copy {0} FROM PROGRAM 'gzip -dc {0}.csv.gz' (FORMAT csv, HEADER))", name);
    EXPECT_TRUE(contains(psql(server_.port(), shared_ / "data", {"-c", copy}).output, fmt::format("COPY {}", rows)));
  }

  const fs::path shared_ = fs::path(kSourceFolder).parent_path() / "shared";
  const std::string file_ = std::get<std::string>(GetParam());
  slt::Script script_;
  slt::ThrowawayServer server_{kProgram};
};

TEST_P(Flights, Match) {
  const Views views = std::get<Views>(GetParam());
  write(slt::read_file(shared_ / "conformance/flights/schema.sql"));
  if (views == Views::BeforeLoad) run_records(slt::Record::Kind::Statement);
  load("airlines", 16);
  load("planes", 3'322);
  // Before the weather, so that a temporal join has to correct each row.
  load("flights", 328'521);
  server_.kill();
  server_.start();
  load("weather", 26'112);
  server_.stop();
  server_.start();
  write("ALTER STREAM flights ADVANCE WATERMARK TO 'infinity'");
  write("ALTER TABLE weather ADVANCE WATERMARK TO 'infinity'");
  if (views == Views::AfterLoad) run_records(slt::Record::Kind::Statement);
  run_records(slt::Record::Kind::Query);

  SCOPED_TRACE("after a restart");
  server_.stop();
  server_.start();
  run_records(slt::Record::Kind::Query);
  server_.stop();
}

std::string variant_name(const ::testing::TestParamInfo<Variant>& info) {
  const auto& [file, workers, views] = info.param;
  return fmt::format("{}_views_{}_load_on_{}", file, views == Views::BeforeLoad ? "before" : "after", workers);
}

INSTANTIATE_TEST_SUITE_P(, Flights,
                         ::testing::Combine(::testing::Values("tumble", "time", "patterns"), ::testing::Values(1, 4),
                                            ::testing::Values(Views::BeforeLoad, Views::AfterLoad)),
                         variant_name);

}  // namespace
}  // namespace freshet::testing
