// What a planned statement tells of itself: the types of its $n, where its columns come from, and what it touches.

#include <gtest/gtest.h>

#include "common/postgres_type.h"
#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

class Description : public testing::Test, protected TestCatalog {
 protected:
  void SetUp() override {
    define(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(5), n numeric(6,2), ts timestamptz, a int8[], j jsonb, o oid)");
    define("CREATE TABLE u (k int, w text)");
    define("CREATE VIEW named WITH (materialized = false) AS SELECT w FROM u");
  }

  planned::Statement prepare(std::string_view sql, std::vector<TypeId> declared = {}) const {
    return plan_statement(parse(sql).at(0), sql, catalog, {}, std::move(declared));
  }

  /// Or the SQLSTATE.
  std::string types(std::string_view sql, std::vector<TypeId> declared = {}) const {
    try {
      return joined(prepare(sql, std::move(declared)).parameter_types,
                    [](TypeId id) { return postgres_type(id).name; });
    } catch (const Error& error) {
      return error.code;
    }
  }

  std::string origins(std::string_view sql) const {
    return joined(plan(sql).origins, [&](const planned::ColumnOrigin& origin) {
      return origin.relation == 0 ? "-" : catalog.find(origin.relation)->name + std::to_string(origin.column);
    });
  }

  /// With the letters of PostgreSQL's access lists.
  std::string accesses(std::string_view sql) const {
    return joined(plan(sql).accesses, [&](const planned::Access& access) {
      return catalog.find(access.relation)->name + "=" + "rawdD"[static_cast<size_t>(access.kind)];
    });
  }

  static std::string joined(const auto& items, const auto& text_of) {
    std::string all;
    for (const auto& item : items) all += (all.empty() ? "" : " ") + text_of(item);
    return all;
  }
};

TEST_F(Description, InfersTheTypesThatPostgresDoes) {
  for (const auto& [sql, expected] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"SELECT $1", "text"},
           {"SELECT $1::int2, $1 + 1", "int2"},
           {"SELECT $1 = $2, $3 + 1.5, -$4::int8", "text text numeric int8"},
           {"SELECT 1 FROM t WHERE id = $1 AND v = $2 AND n < $3 AND o = $4", "int4 text numeric oid"},
           {"SELECT 1 FROM t WHERE ts > $1 AND ts + $2 > now() - $3::interval", "timestamptz interval interval"},
           {"SELECT 1 FROM t WHERE id = ANY ($1) AND v = ANY ($2) AND $3 = ANY (a) AND id < ALL ($4)",
            "_int4 _text int8 _int4"},
           {"SELECT 1 FROM t WHERE id IN ($1, $2) AND v IN ($3, $4) AND $5 IN (SELECT n FROM t)",
            "int4 int4 varchar varchar numeric"},
           {"SELECT 1 FROM t WHERE $1 BETWEEN id AND n AND (id, v) > ($2, $3)", "int4 int4 text"},
           {"SELECT 1 FROM t WHERE $1 AND v LIKE $2 LIMIT $3 OFFSET $4", "bool text int8 int8"},
           {"SELECT a[$1], a || $2, a @> $3, j -> $4, j @> $5, j #> $6, v || $7 FROM t",
            "int4 _int8 _int8 text jsonb _text text"},
           {"SELECT coalesce($1, n), nullif($2, id), greatest(ts, $3), CASE id WHEN $4 THEN $5 END FROM t",
            "numeric int4 timestamptz int4 text"},
           {"SELECT round($1), round($2, $3), substr($4, $5), date_trunc($6, ts), date_bin($7, ts, $8) FROM t",
            "float8 numeric int4 text int4 text interval timestamptz"},
           {"SELECT string_agg(v, $1), percentile_cont($2::float8) WITHIN GROUP (ORDER BY id), count(*) FILTER (WHERE "
            "$3) FROM t",
            "text float8 bool"},
           {"SELECT generate_series(1, $1), ARRAY[$2, 1.5]", "int4 numeric"},
           {"SELECT $1, 1.5 UNION SELECT 1, $2", "int4 numeric"},
           {"VALUES (1, $1), ($2, now())", "timestamptz int4"},
           {"INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7)", "int4 varchar numeric timestamptz _int8 jsonb oid"},
           {"INSERT INTO t (n, id) SELECT $1, $2", "numeric int4"},
           {"INSERT INTO t (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET ts = $2 WHERE t.n > $3 RETURNING $4",
            "int4 timestamptz numeric text"},
           {"UPDATE t SET n = $1, v = $2 WHERE id = $3", "numeric varchar int4"},
           {"DELETE FROM t WHERE ts < $1", "timestamptz"},
           {"SELECT $2::int", "42P18"},
           {"SELECT $1 IS NULL", "42P18"},
           {"SELECT $1 + $2", "42725"},
           {"SELECT 1 FROM t WHERE id = $1 AND v = $1", "42883"},
       }) {
    EXPECT_EQ(types(sql), expected) << sql;
  }
}

TEST_F(Description, KeepsDeclaredTypes) {
  using enum TypeId;
  EXPECT_EQ(types("INSERT INTO t (id, v, n) VALUES ($1, $2, $3)", {Int16, Unknown}), "int2 varchar numeric");
  EXPECT_EQ(types("SELECT 1", {Int64}), "int8");
  EXPECT_EQ(types("SELECT 1", {Unknown}), "42P18");
  EXPECT_EQ(types("SELECT 1 FROM t WHERE ts = $1", {Varchar}), "42883");
}

TEST_F(Description, TakesTheTypeOfANullTestFromAnotherUse) {
  EXPECT_EQ(types("SELECT 1 FROM t WHERE $1 IS NULL OR ts > $1"), "timestamptz");
}

TEST_F(Description, RefusesParametersThatNothingWouldSupply) {
  for (const char* sql :
       {"CREATE VIEW x AS SELECT $1::int", "CREATE VIEW x WITH (materialized = false) AS SELECT $1::int",
        "CREATE TABLE x (a int CHECK (a > $1))", "CREATE FUNCTION f() RETURNS int RETURN $1",
        "COPY (SELECT $1::int) TO STDOUT", "SELECT $65536"}) {
    EXPECT_EQ(types(sql, {TypeId::Int32}), "42P02") << sql;
  }
}

TEST_F(Description, ParametersLeadToLookupsWithNoFilter) {
  const Node one = std::get<planned::Select>(prepare("SELECT v FROM t WHERE id = $1").action).rows;
  EXPECT_EQ(find<plan::Scan>(one).key.size(), 1);
  EXPECT_EQ(find_node<plan::Filter>(one), nullptr);

  const Node many = std::get<planned::Select>(prepare("SELECT v FROM t WHERE id = ANY ($1)").action).rows;
  EXPECT_TRUE(find<plan::Scan>(many).any_of);
  EXPECT_EQ(find_node<plan::Filter>(many), nullptr);
}

TEST_F(Description, TracesColumnsToRelations) {
  EXPECT_EQ(origins("SELECT w, id + 1, n FROM t JOIN u ON k = id"), "u2 - t3");
  EXPECT_EQ(origins("SELECT * FROM (SELECT ts, 1, id FROM t) q, named"), "t4 - t1 named1");
  EXPECT_EQ(origins("SELECT count(*), v FROM t GROUP BY v ORDER BY max(n)"), "- t2");
  EXPECT_EQ(origins("DELETE FROM t USING u RETURNING k, v"), "u1 t2");
  EXPECT_EQ(origins("INSERT INTO u SELECT id FROM t"), "");
  EXPECT_EQ(origins("SELECT id FROM t UNION SELECT k FROM u"), "");
}

TEST_F(Description, ListsAccessesByName) {
  EXPECT_EQ(accesses("SELECT 1 FROM t WHERE false AND EXISTS (SELECT FROM u)"), "t=r u=r");
  EXPECT_EQ(accesses("TABLE named"), "named=r");
  EXPECT_EQ(accesses("WITH t AS (SELECT 1) TABLE t"), "");
  EXPECT_EQ(accesses("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING RETURNING 1"), "t=a");
  EXPECT_EQ(accesses("INSERT INTO t VALUES (1) RETURNING *"), "t=a t=r");
  EXPECT_EQ(accesses("INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 0"), "t=a t=r t=w");
  EXPECT_EQ(accesses("UPDATE t SET n = k FROM u WHERE w = ''"), "t=w u=r");
  EXPECT_EQ(accesses("UPDATE t SET n = n + 1"), "t=w t=r");
  EXPECT_EQ(accesses("DELETE FROM t"), "t=d");
  EXPECT_EQ(accesses("DELETE FROM t USING LATERAL (SELECT 1 / t.id) q"), "t=d t=r");
  EXPECT_EQ(accesses("DELETE FROM t WHERE EXISTS (SELECT FROM u WHERE k = id)"), "t=d u=r t=r");
}

}  // namespace
}  // namespace freshet::planner
