// Errors that are Freshet's own: of streams and windows, of limits, and of what is not supported.

#include <gtest/gtest.h>

#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

class Refusals : public testing::Test {
 protected:
  void SetUp() override {
    db.define("CREATE STREAM s (k int, ts timestamp, WATERMARK FOR ts AS ts)");
    db.define("CREATE TABLE t (id int PRIMARY KEY, amount int, ts timestamp)");
    db.define("CREATE VIEW old AS SELECT id FROM t");
    db.catalog.add({.id = 1, .kind = RelationKind::System, .schema_name = "freshet", .name = "streams"});
  }

  Error error_of(const std::string& sql) const {
    try {
      db.plan(sql);
    } catch (const Error& error) {
      return error;
    }
    return {sqlstate::kSuccessfulCompletion, "no error"};
  }

  TestCatalog db;
};

TEST_F(Refusals, NothingUnsupportedIsIgnored) {
  for (const char* sql : {
           "SELECT * FROM t FOR SYSTEM_TIME AS OF now()",
           "SELECT 'a' COLLATE \"en_US\"",
           "SELECT 1::numeric(39)",
           "COPY t FROM STDIN WHERE id > 1",
           "COPY t FROM STDIN (FORMAT binary, ON_ERROR ignore)",
           "CREATE TABLE e (a int, arrived AS PROCTIME())",
           "CREATE OR REPLACE VIEW old WITH (materialized = false) AS SELECT 1",
           "CREATE VIEW v AS SELECT now() FROM s",
           "CREATE VIEW v AS SELECT 1 FROM freshet.streams",
           "EXPLAIN (BUFFERS) SELECT 1",
       }) {
    const Error error = error_of(sql);
    EXPECT_EQ(error.code, "0A000") << sql << ": " << error.message;
    EXPECT_TRUE(error.position && !error.hint.empty()) << sql;
  }
}

TEST_F(Refusals, PointAtTheCause) {
  struct Case {
    std::string sql;
    std::string_view code;
    std::string_view at;
  };
  for (const auto& [sql, code, at] : std::vector<Case>{
           {"SELECT * FROM TUMBLE(s, k, '1h')", "42804", "k,"},
           {"SELECT * FROM TUMBLE(s, ts, '0')", "22023", "'0'"},
           {"SELECT * FROM TUMBLE(s, ts, NULL)", "22004", "NULL"},
           {"SELECT TUMBLE_END(ts, '2h') FROM s GROUP BY TUMBLE(ts, '1h')", "42803", "ts, '2h'"},
           {"SELECT \"$window_end\"(ts, k, k) FROM s", "42883", "\"$"},
           {"CREATE STREAM e (a int PRIMARY KEY)", "42P16", "PRIMARY"},
           {"CREATE STREAM e (a int, WATERMARK FOR a AS a)", "42804", "a AS"},
           {"CREATE STREAM e (a timestamp, WATERMARK FOR a AS a + '1h')", "42P16", "a +"},
           {"CREATE STREAM e (a timestamp, WATERMARK FOR a AS a - '-1h')", "22023", "'-1h'"},
           {"CREATE STREAM e (a int) WITH (retension = '1h')", "22023", "retension"},
           {"CREATE STREAM e (a int) WITH (retention = 'soon')", "22023", "'soon'"},
           {"CREATE STREAM e (a int) WITH (retention_bytes = '9999999999TB')", "22023", "'9"},
           {"CREATE STREAM e (a int) WITH (late_rows = 'drop')", "22023", "late_rows"},
           {"CREATE VIEW v AS SELECT count(*) FROM s EMIT FINAL", "42P17", "EMIT"},
           {"UPDATE s SET k = 1", "42809", "s SET"},
           {"INSERT INTO s_late VALUES (1)", "42809", "s_late"},
           {"ALTER TABLE t ADVANCE WATERMARK TO 'infinity'", "55000", "t ADV"},
           {"ALTER STREAM s ADVANCE WATERMARK TO 'later'", "22007", "'later'"},
       }) {
    const Error error = error_of(sql);
    EXPECT_EQ(error.code, code) << sql << ": " << error.message;
    EXPECT_EQ(error.position, sql.find(at)) << sql;
  }
  EXPECT_EQ(error_of("DROP STREAM s_late CASCADE").code, "2BP01");
}

TEST_F(Refusals, SayWhatToDo) {
  EXPECT_EQ(error_of("SELECT amuont FROM t").hint, "Perhaps you meant to reference the column \"t.amount\".");
  EXPECT_EQ(error_of("SELECT zzz FROM t").hint, "");
  EXPECT_EQ(error_of("TABLE streams").hint, "Perhaps you meant to reference the relation \"freshet.streams\".");
  EXPECT_EQ(error_of("CREATE VIEW v AS SELECT ts, count(*) FROM t GROUP BY ts EMIT FINAL").detail,
            "No column of table \"t\" has a watermark.");
  EXPECT_TRUE(error_of("CREATE VIEW v AS SELECT k, count(*) FROM s GROUP BY k EMIT ON WINDOW CLOSE")
                  .detail.starts_with("The query does not group by a window"));
}

TEST_F(Refusals, BoundTheSizeOfExpressions) {
  std::string deep = "k";
  for (int i = 0; i < 200; ++i) deep += "::int::numeric(9)";
  EXPECT_EQ(error_of("SELECT " + deep + " FROM s").message, "expression is nested too deeply");

  std::string list = "0";
  for (int i = 0; i < 40'000; ++i) list += ",1";
  EXPECT_EQ(error_of("SELECT k IN (" + list + ") FROM s").code, "54001");
  EXPECT_EQ(error_of("SELECT " + list).code, "54011");
}

}  // namespace
}  // namespace freshet::planner
