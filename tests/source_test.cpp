// What the engine does for every source, shown on generated rows.

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using Sources = ServerTest;

TEST_F(Sources, RowsThatBreakARuleBecomeDeadLettersAndTheRestGoOn) {
  query(R"(CREATE STREAM s (n INT CHECK (n % 4 <> 0), share AS 60 / (n - 2))
           WITH (connector = 'datagen', rows = 9, rows_per_second = 1000000, "n.sequence" = 1))");
  ASSERT_TRUE(eventually([&] { return query("SELECT state FROM freshet.sources") == Lines{"finished"}; }));
  EXPECT_EQ(query("SELECT n, share FROM s ORDER BY n"), (Lines{"1 -60", "3 60", "5 20", "6 15", "7 12", "9 8"}));
  EXPECT_EQ(query("SELECT rows_read, dead_letters FROM freshet.sources"), Lines{"9 3"});
  const std::string check = R"(new row for relation "s" violates check constraint "s_n_check")";
  EXPECT_EQ(query("SELECT source, encode(value, 'escape'), reason FROM freshet.dead_letters ORDER BY 2"),
            (Lines{"s (2) division by zero", "s (4) " + check, "s (8) " + check}));
}

TEST_F(Sources, EachRecordIsJudgedByThoseBeforeIt) {
  // The times are minutes 2, 4, 1, 3, 0, and a row may be two behind.
  query(R"(CREATE STREAM s (n INT, ts AS TIMESTAMP '2024-01-01' + n * 2 % 5 * INTERVAL '1 minute',
                            WATERMARK FOR ts AS ts - INTERVAL '2' MINUTE)
           WITH (connector = 'datagen', rows = 5, rows_per_second = 1000000, "n.sequence" = 1))");
  ASSERT_TRUE(eventually([&] { return query("SELECT state FROM freshet.sources") == Lines{"finished"}; }));
  EXPECT_EQ(query("SELECT n FROM s_late ORDER BY n"), (Lines{"3", "5"}));
  EXPECT_EQ(query("SELECT rows_accepted, rows_late FROM freshet.streams WHERE name = 's'"), Lines{"3 2"});
}

}  // namespace
}  // namespace freshet::testing
