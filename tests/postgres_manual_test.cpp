// The SQL of docs/postgres.md runs, each block on the server that it is for.

#include "tests/support/manual.h"
#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

using PostgresManual = PostgresTest;

TEST_F(PostgresManual, EverySqlBlockRuns) {
  remote(sql_blocks(fs::path(kSourceFolder) / "docs" / "postgres.md", "```sql in PostgreSQL"));
  run_marked_blocks(server_.port(), "postgres.md", "needs PostgreSQL",
                    {{"host=db dbname=shop user=app password=secret", postgres_.dsn()}});
  remote("INSERT INTO users VALUES (3, 'Cy', 'silver')");
  EXPECT_TRUE(agree("VALUES ('gold', 2), ('silver', 1)", "SELECT * FROM tiers"));
}

}  // namespace
}  // namespace freshet::testing
