// Binary COPY through psql. The bytes themselves are tested in formats/ and functions/.

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

class BinaryCopy : public ServerTest {
 protected:
  Finished copy(const std::string& words) { return psql(server_.port(), folder_.path(), {"-c", "\\copy " + words}); }

  TempFolder folder_;
};

TEST_F(BinaryCopy, CarriesManyRowsOutOfATableAndIntoAStream) {
  const std::string columns = "(id INT, n NUMERIC(12,3), t TIMESTAMPTZ, j JSONB, tags TEXT[], c CHAR(8))";
  query("CREATE TABLE source " + columns);
  query("CREATE STREAM target " + columns);
  query(
      "INSERT INTO source SELECT i, i / 7.0, to_timestamp(i), jsonb_build_array(i), ARRAY['é', NULL, i::text], "
      "nullif(i % 5, 0) FROM generate_series(1, 20000) AS i");
  ASSERT_TRUE(contains(copy("source TO 'rows' (FORMAT binary)").output, "COPY 20000"));
  ASSERT_TRUE(contains(copy("target FROM 'rows' BINARY").output, "COPY 20000"));
  EXPECT_EQ(query("SELECT count(*) FROM (SELECT * FROM source INTERSECT SELECT * FROM target) AS same"),
            Lines{"20000"});
}

TEST_F(BinaryCopy, ABadRowIsNamedAndNothingIsKept) {
  ASSERT_EQ(copy("(SELECT i % 19999, i::text FROM generate_series(1, 20000) AS i) TO 'rows' BINARY").status, 0);
  query("CREATE STREAM narrow (id INT, note VARCHAR(4))");
  EXPECT_TRUE(contains(copy("narrow FROM 'rows' BINARY").output, "COPY narrow, line 10000, column note"));
  query("CREATE TABLE keyed (id INT PRIMARY KEY, note TEXT)");
  EXPECT_TRUE(contains(copy("keyed FROM 'rows' BINARY").output, "COPY keyed, line 20000"));
  query("CREATE TABLE wide (id BIGINT, note TEXT)");
  EXPECT_TRUE(contains(copy("wide FROM 'rows' BINARY").output, "type bigint has too few bytes: 4"));
  EXPECT_EQ(query("SELECT id FROM narrow UNION ALL SELECT id FROM keyed UNION ALL SELECT id FROM wide"), Lines{});
}

}  // namespace
}  // namespace freshet::testing
