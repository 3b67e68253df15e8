// What SQL logic tests cannot show of privileges: other sessions, the extended protocol, and the text of errors.

#include <libpq-fe.h>

#include <memory>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

class Privileges : public ServerTest {
 protected:
  void SetUp() override {
    ServerTest::SetUp();
    query("CREATE ROLE ann; CREATE TABLE t (x INT CHECK (x > 0), hidden TEXT); INSERT INTO t VALUES (1, 'classified')");
    ann_.emplace(server_.port());
    testing::query(*ann_, "SET SESSION AUTHORIZATION ann");
  }

  std::optional<SqlClient> ann_;
};

TEST_F(Privileges, APreparedStatementMeetsARevokeAtOnce) {
  const auto run_prepared = [&] {
    const Result result(PQexecPrepared(ann_->handle(), "p", 0, nullptr, nullptr, nullptr, 0), PQclear);
    const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    return std::string(code != nullptr ? code : PQgetvalue(result.get(), 0, 0));
  };
  query("GRANT SELECT ON t TO ann");
  testing::query(*ann_, "BEGIN ISOLATION LEVEL REPEATABLE READ");
  PQclear(PQprepare(ann_->handle(), "p", "SELECT x FROM t", 0, nullptr));
  EXPECT_EQ(run_prepared(), "1");
  query("REVOKE SELECT ON t FROM ann");
  EXPECT_EQ(run_prepared(), "42501");
}

TEST_F(Privileges, ASubscriptionEndsAtARevoke) {
  query("CREATE VIEW v AS SELECT x FROM t; GRANT SELECT ON v TO ann");
  testing::query(*ann_, "DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE v");
  EXPECT_EQ(testing::query(*ann_, "FETCH ALL c").size(), 1);
  query("ALTER VIEW v RENAME TO w; INSERT INTO t VALUES (2)");
  EXPECT_EQ(testing::query(*ann_, "FETCH ALL c").size(), 1);
  query("REVOKE SELECT ON w FROM ann");
  query("INSERT INTO t VALUES (3)");
  EXPECT_EQ(testing::outcome(*ann_, "FETCH ALL c"), "42501");
}

TEST_F(Privileges, NoMessageShowsWhatTheRoleMayNotRead) {
  query(
      "GRANT UPDATE ON t TO ann; CREATE SCHEMA other; CREATE TABLE other.classified (x INT);"
      "CREATE VIEW lax AS SELECT hidden::INT FROM t;"
      "CREATE VIEW strict WITH (on_error = 'fail') AS SELECT hidden::INT FROM t; GRANT SELECT ON lax, strict TO ann");
  const auto messages = [](SqlClient& client, const char* sql) {
    const slt::Reply reply = client.execute(sql);
    return reply.error ? reply.error->report : reply.notices.at(0);
  };
  for (const char* sql : {"UPDATE t SET x = 0", "SELECT * FROM lax", "SELECT * FROM strict", "TABLE clasified"}) {
    EXPECT_TRUE(contains(messages(*client_, sql), "classified")) << sql;
    EXPECT_FALSE(contains(messages(*ann_, sql), "classified")) << sql;
  }
}

TEST_F(Privileges, OwningAViewRevealsNothingBehindItsInputs) {
  query(
      "CREATE VIEW masked WITH (materialized = false) AS SELECT x, left(hidden, 1) AS initial FROM t;"
      "GRANT SELECT ON masked TO ann; CREATE SCHEMA AUTHORIZATION ann");
  testing::query(*ann_, "CREATE VIEW failing WITH (on_error = 'fail') AS SELECT ascii(initial) / (x - x) FROM masked");
  EXPECT_FALSE(contains(ann_->execute("TABLE ann.failing").error.value().report, "classified"));
  EXPECT_EQ(testing::query(*ann_, "SELECT count(*) FROM freshet.view_errors"), Lines{"0"});
  EXPECT_TRUE(contains(client_->execute("TABLE ann.failing").error.value().report, "classified"));
}

TEST_F(Privileges, ADropDoesNotNameWhatTheRoleMayNotSee) {
  query("CREATE SCHEMA AUTHORIZATION ann; CREATE SCHEMA secrets");
  testing::query(*ann_, "CREATE TABLE shared (x INT)");
  query("CREATE VIEW secrets.merger AS TABLE ann.shared");
  EXPECT_FALSE(contains(ann_->execute("DROP TABLE shared").error.value().report, "merger"));
  EXPECT_TRUE(contains(client_->execute("DROP TABLE ann.shared").error.value().report, "merger"));
}

}  // namespace
}  // namespace freshet::testing
