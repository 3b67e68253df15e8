// The SQL that users are shown runs: each page of the manual and each example, through psql on a fresh server.

#include "tests/support/manual.h"

namespace freshet::testing {
namespace {

std::vector<fs::path> files_in(const std::string& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(fs::path(kSourceFolder) / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry);
  }
  return files;
}

void expect_to_run(const fs::path& source, const std::string& script) {
  const TempFolder folder;
  write_file(folder.path() / source.filename(), script);
  slt::ThrowawayServer server(kProgram);
  server.start();
  const Finished done =
      psql(server.port(), folder.path(), {"--quiet", "--output=results", "--file", source.filename()});
  EXPECT_EQ(done.status, 0) << done.output;
  server.stop();
}

TEST(Manual, EverySqlBlockRuns) {
  std::vector<fs::path> pages = files_in("docs", ".md");
  pages.push_back(fs::path(kSourceFolder) / "README.md");
  int pages_with_sql = 0;
  for (const fs::path& page : pages) {
    const std::string script = sql_blocks(page, "```sql");
    if (script.find(';') == std::string::npos) continue;
    ++pages_with_sql;
    expect_to_run(page, script);
  }
  EXPECT_GT(pages_with_sql, 1);
}

TEST(Manual, EveryExampleRuns) {
  const std::vector<fs::path> examples = files_in("examples", ".sql");
  EXPECT_FALSE(examples.empty());
  for (const fs::path& example : examples) expect_to_run(example, slt::read_file(example));
}

TEST(Manual, TheDemoRaisesAlerts) {
  slt::ThrowawayServer server(kProgram);
  server.start();
  ASSERT_EQ(psql(server.port(), kSourceFolder, {"--file=examples/fraud.sql"}).status, 0);
  SqlClient client(server.port());
  EXPECT_TRUE(eventually([&] { return !query(client, "SELECT * FROM alerts_by_merchant").empty(); }));
  server.stop();
}

TEST(Manual, TheShopsViewsFill) {
  slt::ThrowawayServer server(kProgram);
  server.start();
  ASSERT_EQ(psql(server.port(), kSourceFolder, {"--file=examples/shop.sql"}).status, 0);
  SqlClient client(server.port());
  EXPECT_TRUE(eventually([&] { return query(client, "SELECT * FROM sales_by_region").size() == 4; }));
  EXPECT_TRUE(eventually([&] { return !query(client, "SELECT * FROM sales_per_window").empty(); }));
  server.stop();
}

}  // namespace
}  // namespace freshet::testing
