// Every expected value here is what PostgreSQL 15 answered to the same statements.

#include <gtest/gtest.h>

#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

class LikePostgres : public testing::Test {
 protected:
  void SetUp() override {
    db.define(
        "CREATE TABLE t (id int PRIMARY KEY, s smallint, b bigint, r real, n numeric(6,2), x text, v varchar(3), d "
        "date, ts timestamp, f boolean)");
    db.define(
        "CREATE TABLE g (a int DEFAULT 7, twice bigint GENERATED ALWAYS AS (a * 2 + c) STORED, c numeric(4,1) DEFAULT "
        "1.25, w varchar(2))");
    db.define("CREATE VIEW by_x AS SELECT x, count(*) AS k FROM t GROUP BY x ORDER BY sum(id) DESC");
  }

  TestCatalog db;
};

struct Result {
  const char* sql;
  const char* columns;  ///< Their types, each after its name unless that is ?column?.
};

const Result kResults[] = {
    {"SELECT * FROM g", "a integer,twice bigint,c numeric,w character varying"},
    {"SELECT * FROM by_x", "x text,k bigint"},
    {"SELECT k FROM by_x WHERE x IS NULL", "k bigint"},
    {"SELECT k FROM by_x WHERE x = NULLIF('a', 'a')", "k bigint"},
    {"SELECT 1, true, 'a', NULL, 1.0, 3000000000, -2147483648, -9223372036854775808, 1e3, - -1",
     "integer,boolean,text,text,numeric,bigint,integer,bigint,numeric,integer"},
    {"SELECT 1::int8, '1'::text, id::text, CASE WHEN f THEN 1 END, CASE WHEN f THEN 1 ELSE id END, coalesce(b, 0), "
     "DATE '2024-01-01' FROM t WHERE id = 1",
     "int8 bigint,text text,id text,case integer,id integer,coalesce bigint,date date"},
    {"SELECT s + s, s + id, s + b, r + r, r + id, r * n, n / 3, id / 2, id % 2, -s, id ^ 2, n ^ 2 FROM t WHERE id = 2",
     "smallint,integer,bigint,real,double precision,double precision,numeric,integer,integer,smallint,double "
     "precision,numeric"},
    {"SELECT id FROM t WHERE r = 0.1", "id integer"},
    {"SELECT id FROM t WHERE r IN (0.1, 4) ORDER BY 1", "id integer"},
    {"SELECT d + 1, d - d, d + INTERVAL '1 month', ts - d, ts + '1 hour', d < ts, date_trunc('month', d), extract(year "
     "FROM d) FROM t WHERE id = 1",
     "date,integer,timestamp without time zone,interval,timestamp without time zone,boolean,date_trunc timestamp with "
     "time zone,extract numeric"},
    {"SELECT x || id, id || v, f || 'x', 'a' || 'b', v || v, x || NULL, length(v), upper(v) FROM t WHERE id = 1",
     "text,text,text,text,text,text,length integer,upper text"},
    {"SELECT round(id), round(n), round(n, 1), abs(s), sqrt(id + 3), floor(r), round('1.5'), substring(x FOR 1) FROM t "
     "WHERE id = 1",
     "round double precision,round numeric,round numeric,abs smallint,sqrt double precision,floor double "
     "precision,round double precision,substring text"},
    {"SELECT 1e300::float8, -1e-50::float8, 'abcd'::varchar(2), 1.005::numeric(4,2), '10:00:00.56'::interval, "
     "'2024-01-01 00:00:00.56'::timestamp(1)",
     "float8 double precision,double precision,varchar character varying,numeric numeric,interval interval,timestamp "
     "timestamp without time zone"},
    {"SELECT INTERVAL '5' MINUTE, INTERVAL '1.5' HOUR, INTERVAL '1 2' DAY TO HOUR, INTERVAL '1:30' MINUTE TO SECOND, "
     "INTERVAL '-1-2' YEAR TO MONTH, INTERVAL '1 02:03:04' DAY TO MINUTE, INTERVAL '0.5' SECOND",
     "interval interval,interval interval,interval interval,interval interval,interval interval,interval "
     "interval,interval interval"},
    {"SELECT id + 1 BETWEEN 2 AND b, id NOT BETWEEN 2 AND 3, id + 0 BETWEEN SYMMETRIC s + 2 AND s + 0, '2' BETWEEN id "
     "AND n FROM t ORDER BY id",
     "boolean,boolean,boolean,boolean"},
    {"SELECT b + 0 IN (10, NULL), b NOT IN (1, 2.5), v IN ('ab', x), id IN (s) FROM t ORDER BY id",
     "boolean,boolean,boolean,boolean"},
    {"SELECT b IS DISTINCT FROM 10, b + 0 IS NOT DISTINCT FROM s * 10, f IS TRUE, f IS NOT FALSE, f IS UNKNOWN, x IS "
     "NOT NULL FROM t ORDER BY id",
     "boolean,boolean,boolean,boolean,boolean,boolean"},
    {"SELECT NULLIF(s, 1), NULLIF(id + 0, 2.0), NULLIF(v, 'c'), NULLIF(r, 4), NULLIF('1', b) FROM t ORDER BY id",
     "nullif smallint,nullif numeric,nullif text,nullif real,nullif bigint"},
    {"SELECT GREATEST(s, b, id + 0), LEAST(n, r), GREATEST(x, v, NULL), LEAST(1.0, 1.00), LEAST(d, ts) FROM t ORDER BY "
     "id",
     "greatest bigint,least real,greatest text,least numeric,least timestamp without time zone"},
    {"SELECT CASE s + 0 WHEN 1 THEN 'one' WHEN NULL THEN 'null' ELSE x END, CASE id + 0 WHEN CASE b + 0 WHEN 10 THEN 1 "
     "END THEN 1.5 ELSE 2 END FROM t ORDER BY id",
     "x text,case numeric"},
    {"SELECT CASE WHEN 1 + 1 IN (3, 4) THEN 1 / 0 ELSE 2 END, COALESCE(1, 1 / 0), false AND 1 / 0 = 1",
     "case integer,coalesce integer,boolean"},
    {"SELECT x LIKE 'a%', x NOT LIKE '_', v ILIKE 'A_', 'a%' LIKE 'a!%' ESCAPE '!' FROM t ORDER BY id",
     "boolean,boolean,boolean,boolean"},
    {"SELECT count(*), count(b), sum(s), sum(b), sum(n), avg(id), min(v), max(d), bool_and(f), sum(r), avg(n) FROM t",
     "count bigint,count bigint,sum bigint,sum numeric,sum numeric,avg numeric,min text,max date,bool_and boolean,sum "
     "real,avg numeric"},
    {"SELECT count(*), sum(id), max(x) FROM t WHERE false", "count bigint,sum bigint,max text"},
    {"SELECT x, count(*) FILTER (WHERE f), sum(id) FILTER (WHERE id > 1) FROM t GROUP BY 1 ORDER BY x NULLS FIRST",
     "x text,count bigint,sum bigint"},
    {"SELECT count(DISTINCT b), sum(DISTINCT b), count(*), sum(id), avg(id), avg(n), avg(r), min(x), bool_or(f) FROM t",
     "count bigint,sum numeric,count bigint,sum bigint,avg numeric,avg numeric,avg double precision,min text,bool_or "
     "boolean"},
    {"SELECT count(DISTINCT b), count(*), sum(id), avg(id) FROM t WHERE id > 9",
     "count bigint,count bigint,sum bigint,avg numeric"},
    {"SELECT x, count(DISTINCT n), count(b) FROM t GROUP BY x ORDER BY 1", "x text,count bigint,count bigint"},
    {"SELECT id % 2 AS odd, (id % 2) * 10, sum(id) + 1 FROM t GROUP BY odd HAVING min(id) > 0 ORDER BY max(id) DESC",
     "odd integer,integer,bigint"},
    {"SELECT id, x, count(*) FROM t GROUP BY id HAVING id < 3 AND b IS NULL", "id integer,x text,count bigint"},
    {"SELECT s AS id FROM t GROUP BY (id), () ORDER BY id DESC", "id smallint"},
    {"SELECT 1 FROM t HAVING true", "integer"},
    {"SELECT 1 FROM t HAVING 1 > 2", "integer"},
    {"SELECT DISTINCT x, v FROM t ORDER BY x DESC, 2", "x text,v character varying"},
    {"SELECT DISTINCT count(*) FROM t GROUP BY x ORDER BY count(*)", "count bigint"},
    {"SELECT id FROM t ORDER BY -id LIMIT 1.6 OFFSET '1'", "id integer"},
    {"SELECT id FROM t ORDER BY id FETCH FIRST ROW ONLY", "id integer"},
    {"SELECT q.* FROM (SELECT id, 10 / (id - 1), x FROM t) AS q (a, b) WHERE a + 1 > 2 ORDER BY a LIMIT ALL",
     "a integer,b integer,x text"},
    {"SELECT * FROM (SELECT id FROM t ORDER BY id LIMIT 2) q WHERE id > 1", "id integer"},
    {"SELECT k FROM (SELECT x, count(*) AS k, sum(id) FROM t GROUP BY x) q WHERE x = 'a' AND k > 1", "k bigint"},
    {"SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) AS v (n) WHERE n > 1", "n numeric,column2 text"},
    {"VALUES (2, NULL), (1, NULL) ORDER BY column1", "column1 integer,column2 text"},
    {"SELECT public.t.id FROM public.t WHERE id = 3000000000", "id integer"},
    {"SELECT id FROM t WHERE 2 = id AND id = 3", "id integer"},
    {"SELECT id FROM t WHERE b = -7 AND id = 4::smallint", "id integer"},
    {"SELECT date(ts), int4(n), text(id) FROM t WHERE id = 1", "date date,int4 integer,text text"},
    {"SELECT FROM t", ""},
};

TEST_F(LikePostgres, ResultColumns) {
  const auto describe = [](const Field& field) {
    return (field.name == "?column?" ? "" : field.name + " ") + Type(field.type.id).name();
  };
  for (const auto& [sql, columns] : kResults) {
    SCOPED_TRACE(sql);
    EXPECT_EQ(join(std::get<planned::Select>(db.plan(sql).action).rows.schema, ",", describe), columns);
  }
}

struct Failure {
  const char* sql;
  const char* code;
  const char* message;  ///< Null where the words are our own.
  std::optional<size_t> position;
};

const Failure kFailures[] = {
    {"SELECT idd FROM t", "42703", "column \"idd\" does not exist", 7},
    {"SELECT t.nope FROM t", "42703", "column t.nope does not exist", 7},
    {"SELECT u.id FROM t", "42P01", "missing FROM-clause entry for table \"u\"", 7},
    {"SELECT t.id FROM t AS u", "42P01", "invalid reference to FROM-clause entry for table \"t\"", 7},
    {"SELECT * FROM nope", "42P01", "relation \"nope\" does not exist", 14},
    {"SELECT *", "42601", "SELECT * with no tables specified is not valid", 7},
    {"SELECT a FROM (SELECT 1 AS a, 2 AS a) q", "42702", "column reference \"a\" is ambiguous", 7},
    {"SELECT * FROM t AS q (a, b, c, d, e, f, g, h, i, j, k)", "42P10",
     "table \"q\" has 10 columns available but 11 columns specified"},
    {"SELECT id + x FROM t", "42883", "operator does not exist: integer + text", 10},
    {"SELECT -x FROM t", "42883", "operator does not exist: - text", 7},
    {"SELECT '1' + '2'", "42725", "operator is not unique: unknown + unknown", 11},
    {"SELECT id || id FROM t", "42883", "operator does not exist: integer || integer", 10},
    {"SELECT id = 'abc' FROM t", "22P02", "invalid input syntax for type integer: \"abc\"", 12},
    {"SELECT id FROM t WHERE id = 'abc'", "22P02", "invalid input syntax for type integer: \"abc\"", 28},
    {"SELECT id FROM t WHERE id + 1", "42804", "argument of WHERE must be type boolean, not type integer", 23},
    {"SELECT NOT id FROM t", "42804", "argument of NOT must be type boolean, not type integer", 11},
    {"SELECT f::date FROM t", "42846", "cannot cast type boolean to date", 8},
    {"SELECT 1::nope", "42704", "type \"nope\" does not exist", 10},
    {"SELECT 1::int4(3)", "42601", "type modifier is not allowed for type \"int4\"", 10},
    {"SELECT 'a'::varchar(0)", "22023", "length for type varchar must be at least 1", 12},
    {"SELECT lower(id) FROM t", "42883", "function lower(integer) does not exist", 7},
    {"SELECT nope(1, 'a')", "42883", "function nope(integer, unknown) does not exist", 7},
    {"SELECT sum(x) FROM t", "42883", "function sum(text) does not exist", 7},
    {"SELECT sum('1')", "42725", "function sum(unknown) is not unique", 7},
    {"SELECT count() FROM t", "42809", "count(*) must be used to call a parameterless aggregate function", 7},
    {"SELECT sum(*) FROM t", "42883", "function sum() does not exist", 7},
    {"SELECT lower(DISTINCT x) FROM t", "42809", "DISTINCT specified, but lower is not an aggregate function", 7},
    {"SELECT CASE WHEN f THEN id ELSE x END FROM t", "42804", "CASE types text and integer cannot be matched", 24},
    {"SELECT CASE WHEN id THEN 1 END FROM t", "42804", "argument of CASE/WHEN must be type boolean, not type integer",
     17},
    {"SELECT coalesce(id, ts) FROM t", "42804",
     "COALESCE types integer and timestamp without time zone cannot be matched", 20},
    {"SELECT id IN (1, x) FROM t", "42883", "operator does not exist: integer = text", 10},
    {"SELECT 1 / 0 FROM t WHERE false", "22012", "division by zero"},
    {"SELECT s + 1, x FROM t GROUP BY s", "42803",
     "column \"t.x\" must appear in the GROUP BY clause or be used in an aggregate function", 14},
    {"SELECT count(*) FROM t HAVING s > 1", "42803",
     "column \"t.s\" must appear in the GROUP BY clause or be used in an aggregate function", 30},
    {"SELECT count(*) FROM t ORDER BY s", "42803",
     "column \"t.s\" must appear in the GROUP BY clause or be used in an aggregate function", 32},
    {"SELECT sum(count(*)) FROM t", "42803", "aggregate function calls cannot be nested", 11},
    {"SELECT 1 FROM t WHERE count(*) > 1", "42803", "aggregate functions are not allowed in WHERE", 22},
    {"SELECT 1 + count(*) FROM t GROUP BY 1", "42803", "aggregate functions are not allowed in GROUP BY", 11},
    {"SELECT 1 FROM t GROUP BY sum(id)", "42803", "aggregate functions are not allowed in GROUP BY", 25},
    {"SELECT count(*) FILTER (WHERE sum(id) > 1) FROM t", "42803", "aggregate functions are not allowed in FILTER", 30},
    {"SELECT id FROM t GROUP BY 2", "42P10", "GROUP BY position 2 is not in select list", 26},
    {"SELECT id FROM t ORDER BY 0", "42P10", "ORDER BY position 0 is not in select list", 26},
    {"SELECT id FROM t ORDER BY 'a'", "42601", "non-integer constant in ORDER BY", 26},
    {"SELECT id AS a, s AS a FROM t ORDER BY a", "42702", "ORDER BY \"a\" is ambiguous", 39},
    {"SELECT DISTINCT x FROM t ORDER BY id", "42P10",
     "for SELECT DISTINCT, ORDER BY expressions must appear in select list", 34},
    {"SELECT id FROM t LIMIT id", "42P10", "argument of LIMIT must not contain variables", 23},
    {"SELECT id FROM t LIMIT -1", "2201W", "LIMIT must not be negative"},
    {"SELECT id FROM t OFFSET true", "42804", "argument of OFFSET must be type bigint, not type boolean", 24},
    {"SELECT DEFAULT", "42601", "DEFAULT is not allowed in this context", 7},
    {"SELECT $1", "42P02", "there is no parameter $1", 7},
    {"VALUES (1), (1, 2)", "42601", "VALUES lists must all be the same length", 13},
    {"VALUES (1), (true)", "42804", "VALUES types integer and boolean cannot be matched", 13},
    {"INSERT INTO t (id, nope) VALUES (1, 2)", "42703", "column \"nope\" of relation \"t\" does not exist", 19},
    {"INSERT INTO t (id, id) VALUES (1, 2)", "42701", "column \"id\" specified more than once", 19},
    {"INSERT INTO t (id) VALUES (1, 2)", "42601", "INSERT has more expressions than target columns", 30},
    {"INSERT INTO t (id, s) VALUES (1)", "42601", "INSERT has more target columns than expressions", 19},
    {"INSERT INTO t (id) VALUES (true)", "42804", "column \"id\" is of type integer but expression is of type boolean",
     27},
    {"INSERT INTO t (id) SELECT x FROM t", "42804", "column \"id\" is of type integer but expression is of type text",
     26},
    {"INSERT INTO g VALUES (1, 2)", "428C9", "cannot insert a non-DEFAULT value into column \"twice\""},
    {"INSERT INTO by_x VALUES ('a', 1)", "55000", "cannot insert into view \"by_x\""},
    {"UPDATE t SET s = 1, s = 2", "42601", "multiple assignments to same column \"s\""},
    {"UPDATE t SET (s, b) = (1, 2, 3)", "42601", "number of columns does not match number of values", 22},
    {"UPDATE t SET s = count(*)", "42803", "aggregate functions are not allowed in UPDATE", 17},
    {"UPDATE g SET twice = 1", "428C9", "column \"twice\" can only be updated to DEFAULT"},
    {"DELETE FROM t WHERE x", "42804", "argument of WHERE must be type boolean, not type text", 20},
    {"CREATE TABLE t (a int)", "42P07", "relation \"t\" already exists"},
    {"CREATE TABLE nope.e (a int)", "3F000", "schema \"nope\" does not exist", 13},
    {"CREATE TABLE e (a int, a text)", "42701", "column \"a\" specified more than once"},
    {"CREATE TABLE e (a int PRIMARY KEY, b int PRIMARY KEY)", "42P16",
     "multiple primary keys for table \"e\" are not allowed", 41},
    {"CREATE TABLE e (a int, PRIMARY KEY (b))", "42703", nullptr},
    {"CREATE TABLE e (a int NULL NOT NULL)", "42601", nullptr},
    {"CREATE TABLE e (a int DEFAULT true)", "42804",
     "column \"a\" is of type integer but default expression is of type boolean"},
    {"CREATE TABLE e (a int, b int DEFAULT a)", "0A000", "cannot use column reference in DEFAULT expression", 37},
    {"CREATE TABLE e (a int GENERATED ALWAYS AS (b) STORED, b int GENERATED ALWAYS AS (1) STORED)", "42P17",
     "cannot use generated column \"b\" in column generation expression", 43},
    {"CREATE TABLE e (a timestamptz GENERATED ALWAYS AS (now()) STORED)", "42P17",
     "generation expression is not immutable"},
    {"CREATE TABLE e (a int) WITH (nope = 1)", "22023", "unrecognized parameter \"nope\""},
    {"CREATE VIEW e AS SELECT id, id FROM t", "42701", "column \"id\" specified more than once"},
    {"CREATE VIEW e (a, b) AS SELECT id FROM t", "42601", "CREATE VIEW specifies more column names than columns"},
    {"DROP TABLE nope", "42P01", "table \"nope\" does not exist"},
    {"DROP VIEW t", "42809", "\"t\" is not a view"},
    {"DROP TABLE t", "2BP01", "cannot drop table t because other objects depend on it"},
    {"COPY t FROM STDIN (nope 1)", "42601", "option \"nope\" not recognized", 19},
    {"COPY t FROM STDIN (format nope)", "22023", nullptr},
    {"COPY t FROM STDIN (quote '\"')", "0A000", "COPY quote available only in CSV mode"},
    {"COPY t FROM STDIN (delimiter 'ab')", "0A000", "COPY delimiter must be a single one-byte character"},
    {"COPY t FROM STDIN (delimiter 'a')", "22023", "COPY delimiter cannot be \"a\""},
    {"COPY t FROM STDIN (format csv, force_quote *)", "0A000", nullptr},
    {"COPY t (id) FROM STDIN (format csv, force_null (x))", "42P10", nullptr},
    {"COPY g (twice) FROM STDIN", "42P10", "column \"twice\" is a generated column"},
    {"COPY by_x FROM STDIN", "42809", "cannot copy to view \"by_x\""},
};

TEST_F(LikePostgres, Errors) {
  for (const auto& [sql, code, message, position] : kFailures) {
    SCOPED_TRACE(sql);
    try {
      db.plan(sql);
      ADD_FAILURE() << "no error";
    } catch (const Error& error) {
      EXPECT_EQ(error.code, code);
      if (message != nullptr) EXPECT_EQ(error.message, message);
      if (position) EXPECT_EQ(error.position, position);
    }
  }
}

}  // namespace
}  // namespace freshet::planner
