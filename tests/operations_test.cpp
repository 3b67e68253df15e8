// The queries of docs/operations.md find the trouble that the page makes, and its remedies work.

#include "tests/support/manual.h"

namespace freshet::testing {
namespace {

using OperationsPage = ServerTest;

TEST_F(OperationsPage, FindsAndMendsEachTrouble) {
  const TempFolder folder;
  write_file(folder.path() / "page.sql", sql_blocks(fs::path(kSourceFolder) / "docs/operations.md", "```sql"));
  const Finished done = psql(server_.port(), folder.path(), {"--no-align", "--tuples-only", "--file=page.sql"});
  ASSERT_EQ(done.status, 0) << done.output;
  for (const char* finding :
       {"spending|Aggregate|(unknown)\n", "net|refunds|\n",
        "2024-01-01 10:00:00|5900\n2024-01-01 10:01:00|6000\nALTER",  // 59 and 60 payments, and no open window.
        "|card 1,lots,1,2024-01-01 10:05", "prices|division by zero|", "failed rows|0\n"}) {
    EXPECT_TRUE(contains(done.output, finding));
  }
  EXPECT_EQ(query("SELECT count(*), sum(cents) FROM spending"), Lines{"100 10250"});

  run_marked_blocks(server_.port(), "operations.md", "file",
                    {{"/var/backups/freshet", folder.path()}, {"/var/lib/freshet", folder.path()}});
  EXPECT_TRUE(eventually([&] { return query("SELECT delivered FROM freshet.sinks") == Lines{"201"}; }));

  slt::ThrowawayServer restored(kProgram);
  fs::copy(folder.path() / "monday", restored.data(), fs::copy_options::recursive);
  restored.start();
  SqlClient client(restored.port());
  EXPECT_EQ(testing::query(client, "SELECT count(*), sum(cents) FROM spending"), Lines{"100 10250"});
  restored.stop();
}

}  // namespace
}  // namespace freshet::testing
