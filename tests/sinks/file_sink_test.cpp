#include <fmt/format.h>
#include <sys/resource.h>

#include "tests/support/manual.h"
#include "tests/support/sink_targets.h"

namespace freshet::testing {
namespace {

class FileSink : public SinkTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE STREAM s (id INT, name TEXT); CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
  }
};

TEST_F(FileSink, WritesAStreamAsJsonLines) {
  query("CREATE SINK k FROM s" + file());
  query(R"(INSERT INTO s VALUES (2, E'two\nlines'), (1, NULL))");
  EXPECT_SOON(published_lines(out_), {R"({"id":2,"name":"two\nlines"})", R"({"id":1,"name":null})"});

  const fs::path written = published_files(out_).at(0);
  EXPECT_EQ(written.extension(), ".jsonl");
  write_file(folder_.path() / "ours", "");
  EXPECT_EQ(fs::status(written).permissions(), fs::status(folder_.path() / "ours").permissions());
}

TEST_F(FileSink, NoRenameLeavesItsDefinitionBehind) {
  query(R"(CREATE SCHEMA a; CREATE FUNCTION a.half(n INT) RETURNS INT IMMUTABLE RETURN n / 2;
           CREATE STREAM e (id INT, ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (late_rows = 'side_output'))");
  query("CREATE SINK k FROM e_late" + file(", partition_by = 'a.half(id) AS half'"));
  EXPECT_EQ(outcome("ALTER STREAM e RENAME id TO n"), "0A000");
  EXPECT_EQ(outcome("ALTER FUNCTION a.half RENAME TO part"), "2BP01");
  EXPECT_EQ(outcome("ALTER SCHEMA a RENAME TO b"), "2BP01");
  query("ALTER STREAM e RENAME TO f; ALTER SINK k RENAME TO l");
  EXPECT_TRUE(query("SHOW CREATE SINK l").at(0).starts_with("CREATE SINK l FROM f_late "));
  EXPECT_EQ(query("SELECT table_name FROM information_schema.tables WHERE is_insertable_into = 'YES' ORDER BY 1"),
            (Lines{"f", "s", "t"}));
}

TEST_F(FileSink, WritesChangesAsCsvWithADiffColumn) {
  query("INSERT INTO t VALUES (1, 'a;\"b\"')");
  query("ALTER TABLE t RENAME COLUMN name TO \"first;name\"");
  query("CREATE SINK k FROM t" + file(", format = 'csv', delimiter = ';'"));
  const std::string header = "diff;id;\"first;name\"";
  EXPECT_SOON(published_lines(out_), {header, R"(1;1;"a;""b""")"});
  query("UPDATE t SET \"first;name\" = '=1+1'");
  EXPECT_SOON(published_lines(out_), {header, R"(1;1;"a;""b""")", header, R"(-1;1;"a;""b""")", "1;1;=1+1"});
}

TEST_F(FileSink, PartitionsStayBelowThePath) {
  query("CREATE SINK k FROM s" + file(", format = 'csv', header = false, partition_by = 'id % 2 AS odd, name'"));
  query("INSERT INTO s VALUES (1, '../../x'), (2, NULL), (3, ''), (4, 'a'), (6, 'a')");
  EXPECT_SOON(sorted(published_lines(folder_.path())),
              {"out/odd=0/name=__HIVE_DEFAULT_PARTITION__/2,", "out/odd=0/name=a/4,a", "out/odd=0/name=a/6,a",
               "out/odd=1/name=..%2F..%2Fx/1,../../x", "out/odd=1/name=/3,\"\""});
}

TEST_F(FileSink, ADeletionThatHasNoPartitionCountsAsLost) {
  query("INSERT INTO t VALUES (0, 'a')");
  query("CREATE SINK k FROM t" + file(", snapshot = false, partition_by = '10 / id AS p'"));
  query("DELETE FROM t");
  EXPECT_EQ(status("lost"), Lines{"1"});
}

TEST_F(FileSink, HasMorePartitionsThanOpenFilesAndMoreRowsThanItBuffers) {
  const rlimit few{200, 200};
  ASSERT_EQ(prlimit(server_.process_id(), RLIMIT_NOFILE, &few, nullptr), 0);
  query("CREATE SINK k FROM s" + file(", format = 'csv', header = false, partition_by = 'id % 250 AS p'"));
  query("INSERT INTO s SELECT i, repeat('x', 2000) FROM generate_series(1, 5000) AS i");
  EXPECT_SOON(status("delivered, last_error"), {"5000 NULL"});
  EXPECT_EQ(published_files(out_).size(), 250);
  EXPECT_TRUE(sorted(published_lines(out_)) ==
              sorted(query("SELECT 'p=' || id % 250 || '/' || id || ',' || name FROM s")));
}

TEST_F(FileSink, RollsByRowsAndByTime) {
  query("INSERT INTO s SELECT i, 'a' FROM generate_series(1, 25) AS i");
  query(fmt::format(
      "CREATE SINK k FROM s WITH (connector = 'file', path = '{}', roll_rows = 10, roll_interval = '1 day')",
      out_.string()));
  EXPECT_SOON(status("delivered"), {"25"});
  EXPECT_EQ(published_files(out_).size(), 3);

  // By the time that another sink has the row, this one would have had it too.
  query("CREATE SINK other FROM s" + webhook(", snapshot = false"));
  query("INSERT INTO s VALUES (26, 'a')");
  EXPECT_SOON(receiver_.changes(), {"+26 a"});
  EXPECT_EQ(status("delivered, lag"), Lines{"25 1"});
}

TEST_F(FileSink, TwoShareAFolderAndLeaveOnlyTheirFiles) {
  query("CREATE SINK k FROM s" + file(", format = 'csv', header = false"));
  query("CREATE SINK other FROM s" + file(", format = 'csv', header = false, diff_column = 'n'"));
  query("INSERT INTO s VALUES (7, 'a')");
  EXPECT_SOON(sorted(published_lines(out_)), {"1,7,a", "7,a"});
  query("DROP SINK k");
  query("DROP STREAM s CASCADE");
  EXPECT_EQ(std::distance(fs::directory_iterator(out_), {}), 2);
}

TEST_F(FileSink, WaitsWhileItsFolderIsAway) {
  query("CREATE SINK k FROM s" + file(", format = 'csv', header = false"));
  query("INSERT INTO s VALUES (1, 'a')");
  EXPECT_SOON(status("delivered"), {"1"});
  fs::rename(out_, folder_.path() / "away");
  query("INSERT INTO s VALUES (2, 'b')");
  EXPECT_SOON(status("state, last_error LIKE '%is missing%'"), {"retrying t"});
  fs::rename(folder_.path() / "away", out_);
  EXPECT_SOON(published_lines(out_), {"1,a", "2,b"});
}

// An older copy of the data folder stands for a crash that loses the server's note of what it has delivered.
TEST_F(FileSink, GoesByItsOwnRecordOfWhatWasWritten) {
  const fs::path older = folder_.path() / "older";
  const auto restart_with_copy = [&](const fs::path& from, const fs::path& to) {
    server_.stop();
    fs::remove_all(to);
    fs::copy(from, to, fs::copy_options::recursive);
    start();
    query("ALTER SINK k RESUME");
  };
  query("CREATE SINK k FROM s" + file(", format = 'csv', header = false"));
  query("ALTER SINK k PAUSE");
  query("INSERT INTO s VALUES (1, 'a')");
  restart_with_copy(server_.data(), older);
  EXPECT_SOON(published_lines(out_), {"1,a"});
  fs::remove(published_files(out_).at(0));

  restart_with_copy(older, server_.data());
  query("INSERT INTO s VALUES (2, 'b')");
  EXPECT_SOON(published_lines(out_), {"2,b"});

  restart_with_copy(older, server_.data());
  EXPECT_SOON(status("state, last_error LIKE 'the target has 2 changes of this sink%'"), {"retrying t"});
}

TEST_F(FileSink, MistakesFailAtCreate) {
  query("CREATE TABLE clash (\"Diff\" INT PRIMARY KEY)");
  const std::pair<std::string, std::string> cases[] = {
      {"clash" + file(), "42701 column \"Diff\" has the name of the column that the sink adds"},
      {"t" + file(", partition_by = 'id AS diff'"), "42701"},
      {"t" + file(", partition_by = 'name'"), "42P10"},
      {"s" + file(", partition_by = 'id + 1, id + 2'"), "has two expressions named"},
      {"s" + file(", key = 'id'"), "0A000 a key for files"},
      {"s" + file(", format = 'parquet'"), "22023 option \"format\" cannot be \"parquet\""},
      {"s" + file(", header = true"), "22023 option \"header\" is not known"},
      {"s WITH (connector = 'file')", "22023 option \"path\" is missing"},
      {"s WITH (connector = 'file', path = 'out')", "22023 option \"path\" must be absolute"},
      {"s WITH (connector = 'file', path = 's3://bucket')", "0A000"},
  };
  for (const auto& [rest, error] : cases) EXPECT_TRUE(contains(refusal("CREATE SINK k FROM " + rest), error));
  EXPECT_FALSE(fs::exists(out_));

  write_file(out_, "in the way");
  EXPECT_TRUE(contains(refusal("CREATE SINK k FROM s" + file()), "58030 could not create folder"));
  fs::remove(out_);
  query("CREATE SINK k FROM clash" + file(", diff_column = 'change'"));
}

TEST_F(FileSink, NeedsASuperuser) {
  query("CREATE ROLE ann LOGIN; GRANT ALL ON SCHEMA public TO ann; GRANT SELECT ON s TO ann");
  SqlClient ann(server_.port(), "ann");
  EXPECT_EQ(testing::outcome(ann, "CREATE SINK k FROM s" + file()), "42501");
  EXPECT_FALSE(fs::exists(out_));
}

TEST_F(FileSink, TheManualsExample) {
  run_marked_blocks(server_.port(), "files.md", "file", {{"/srv/orders", out_}});
  const std::string folders = "day=2024-01-31/region=north/";
  EXPECT_SOON(published_lines(out_), {folders + "id,region,amount,ts", folders + "1,north,9.50,2024-01-31 10:00:00"});

  query(sql_blocks(fs::path(kSourceFolder) / "docs/files.md", "```sql"));
  query(R"(INSERT INTO reviews VALUES (1, '=1+1'), (2, E'\t-1'), (3, 'try=1'))");
  EXPECT_EQ(query("SELECT comment FROM safe_reviews ORDER BY id"), (Lines{"'=1+1", "'\t-1", "try=1"}));
}

}  // namespace
}  // namespace freshet::testing
