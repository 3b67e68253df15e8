// What sessions see of one another, and who may stop whom.

#include <future>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

class Activity : public ServerTest {
 protected:
  void SetUp() override {
    ServerTest::SetUp();
    query("CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN; CREATE ROLE boss LOGIN IN ROLE ann, freshet");
  }

  SqlClient log_in(const std::string& role) const { return SqlClient(server_.port(), role); }
  static std::string pid_of(SqlClient& client) { return testing::query(client, "SELECT pg_backend_pid()").at(0); }
};

TEST_F(Activity, ShowsAStatementOnlyToItsOwnRole) {
  SqlClient ann = log_in("ann");
  testing::query(ann, "BEGIN");
  testing::query(ann, "SELECT 'private'");
  const std::string ask = "SELECT state, xact_start <= now(), query FROM pg_stat_activity WHERE usename = 'ann'";
  const Lines whole{"idle in transaction t SELECT 'private'"};
  SqlClient bob = log_in("bob");
  SqlClient boss = log_in("boss");
  EXPECT_EQ(testing::query(bob, ask), Lines{"NULL NULL <insufficient privilege>"});
  EXPECT_EQ(testing::query(boss, ask), whole);
  EXPECT_EQ(query(ask), whole);
}

TEST_F(Activity, NeverShowsAPassword) {
  SqlClient ann = log_in("ann");
  query("ALTER ROLE freshet PASSWORD 'comes first'");
  testing::query(ann, "ALTER ROLE ann PASSWORD 'open sesame'");
  EXPECT_EQ(query("SELECT query LIKE 'ALTER ROLE%', query LIKE '%sesame%' FROM pg_stat_activity WHERE usename = 'ann'"),
            Lines{"t f"});
}

TEST_F(Activity, ARoleCancelsItsOwnStatement) {
  SqlClient busy = log_in("ann");
  const std::string pid = pid_of(busy);
  auto ended = std::async([&] { return testing::outcome(busy, "SELECT pg_sleep(60)"); });
  EXPECT_TRUE(
      eventually([&] { return query("SELECT state FROM pg_stat_activity WHERE pid = " + pid).at(0) == "active"; }));
  SqlClient ann = log_in("ann");
  EXPECT_EQ(testing::query(ann, "SELECT pg_cancel_backend(" + pid + ")"), Lines{"t"});
  EXPECT_EQ(ended.get(), "57014");
  EXPECT_EQ(pid_of(busy), pid);
}

TEST_F(Activity, AMemberEndsASession) {
  SqlClient ann = log_in("ann");
  SqlClient boss = log_in("boss");
  EXPECT_EQ(testing::query(boss, "SELECT pg_terminate_backend(" + pid_of(ann) + ")"), Lines{"t"});
  EXPECT_TRUE(eventually([&] { return query("SELECT pid FROM pg_stat_activity WHERE usename = 'ann'").empty(); }));
  EXPECT_NE(testing::outcome(ann, "SELECT 1"), "ok");
}

TEST_F(Activity, OthersAreRefused) {
  SqlClient ann = log_in("ann");
  SqlClient bob = log_in("bob");
  SqlClient boss = log_in("boss");
  for (const std::string call : {"SELECT pg_cancel_backend(", "SELECT pg_terminate_backend("}) {
    EXPECT_EQ(testing::outcome(bob, call + pid_of(ann) + ")"), "42501");
    EXPECT_EQ(testing::outcome(boss, call + pid_of(*client_) + ")"), "42501");  // A member, but no superuser.
  }
  EXPECT_EQ(testing::outcome(ann, "SELECT 1"), "ok");
  EXPECT_EQ(outcome("SELECT 1"), "ok");
}

}  // namespace
}  // namespace freshet::testing
