// Sessions share plans, but not what a plan knows of its session.

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using SessionFacts = ServerTest;

TEST_F(SessionFacts, EachSessionSeesItsOwnUser) {
  const std::string sql = "SELECT 'I am ' || current_user";
  EXPECT_EQ(query(sql), Lines{"I am freshet"});
  query("CREATE USER ann");
  const TempFolder folder;
  const Finished other = psql(server_.port(), folder.path(), {"-c", "\\connect - ann", "-c", sql});
  EXPECT_TRUE(contains(other.output, "I am ann"));
  EXPECT_EQ(outcome("CREATE TABLE notes (author TEXT DEFAULT current_user)"), "0A000");
}

}  // namespace
}  // namespace freshet::testing
