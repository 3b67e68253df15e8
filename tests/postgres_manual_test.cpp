// The SQL of docs/postgres.md runs, each block on the server that it is for.

#include <regex>

#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

using PostgresManual = PostgresTest;

TEST_F(PostgresManual, EverySqlBlockRuns) {
  const std::string page = slt::read_file(fs::path(kSourceFolder) / "docs" / "postgres.md");
  const auto blocks = [&](const std::string& fence) {
    Lines found;
    for (size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
      at += fence.size();
      found.push_back(page.substr(at, page.find("```", at) - at));
    }
    return found;
  };
  for (const std::string& sql : blocks("```sql in PostgreSQL\n")) remote(sql);
  for (const std::string& sql : blocks("```sql needs PostgreSQL\n")) {
    query(std::regex_replace(sql, std::regex("host=db [^']*"), postgres_.dsn()));
  }
  remote("INSERT INTO users VALUES (3, 'Cy', 'silver')");
  EXPECT_TRUE(agree("VALUES ('gold', 2), ('silver', 1)", "SELECT * FROM tiers"));
}

}  // namespace
}  // namespace freshet::testing
