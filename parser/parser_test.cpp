// The trees that parse() builds. Precedence and special forms follow PostgreSQL 15's manual.

#include "parser/parser.h"

#include <gtest/gtest.h>

#include "common/overloaded.h"

namespace freshet {
namespace {

template <typename T>
T parse_as(std::string_view sql) {
  return std::get<T>(parse(sql).at(0).node);
}

ast::Select parse_select(std::string_view sql) { return std::get<ast::Select>(parse_as<ast::Query>(sql).body); }
ast::Expr parse_expr(const std::string& text) { return parse_select("SELECT " + text).items.at(0).expr; }

std::string dotted(const std::vector<std::string>& names) {
  std::string text;
  for (const auto& name : names) text += (text.empty() ? "" : ".") + name;
  return text;
}

std::string pick(auto kind, std::vector<std::string> names) { return names.at(static_cast<size_t>(kind)); }

std::string show(const ast::TypeName& type) {
  std::string text = type.name;
  if (const auto fields = type.interval_fields) {
    text +=
        "/" + pick(fields->first, {"Y", "M", "D", "h", "m", "s"}) + pick(fields->last, {"Y", "M", "D", "h", "m", "s"});
  }
  for (const int32_t modifier : type.modifiers) text += "," + std::to_string(modifier);
  return type.array ? text + "[]" : text;
}

/// In prefix form: (+ a 1).
std::string show(const ast::Expr& expr) {
  using std::string;
  string text = std::visit(
      Overloaded{
          [](const ast::Literal& n) { return pick(n.kind, {"null", n.text, n.text, n.text, "'" + n.text + "'"}); },
          [](const ast::Parameter& n) { return "$" + std::to_string(n.number); },
          [](const ast::ColumnRef& n) { return dotted(n.names); },
          [](const ast::Star& n) { return dotted(n.qualifier) + "*"; },
          [](const ast::Default&) { return string("default"); },
          [](const ast::Operator& n) { return n.name; },
          [](const ast::Logical& n) { return pick(n.kind, {"and", "or", "not"}); },
          [](const ast::Is& n) {
            return (n.negated ? "isnt-" : "is-") + pick(n.kind, {"null", "true", "false", "unknown", "distinct"});
          },
          [](const ast::Between& n) { return string(n.negated ? "!" : "") + (n.symmetric ? "symmetric" : "between"); },
          [](const ast::InList& n) { return string(n.negated ? "!in" : "in"); },
          [](const ast::Case& n) { return string(n.has_subject ? "switch" : "case") + (n.has_else ? "-else" : ""); },
          [](const ast::Cast& n) { return (n.null_on_error ? "?" : ":") + show(n.type); },
          [](const ast::Call& n) { return dotted({n.name.schema, n.name.name}) + "!"; },
          [](const ast::Keyword& n) { return "#" + n.text; },
          [](const ast::Subquery& n) {
            return n.operator_name + pick(n.kind, {"query", "exists", "list", "any", "all"});
          },
          [](const ast::ArrayComparison& n) { return n.operator_name + (n.all ? "all[]" : "any[]"); },
          [](const ast::Row&) { return string("row"); },
          [](const ast::Array&) { return string("array"); },
          [](const ast::Subscript& n) {
            return string(n.has_lower ? "l" : "") + (n.slice ? ":" : "at") + (n.has_upper ? "u" : "");
          },
          [](const ast::FieldSelect& n) { return "." + n.name; },
          [](const ast::Collate& n) { return "collate-" + n.name; },
          [](const ast::GroupingSet& n) { return pick(n.kind, {"empty", "rollup", "cube", "sets"}); },
      },
      expr.node);
  for (const auto& operand : expr.operands) text += " " + show(operand);
  return expr.operands.empty() ? text : "(" + text + ")";
}

void expect_trees(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, tree] : cases) EXPECT_EQ(show(parse_expr(text)), tree) << text;
}

std::string show(const std::vector<ast::Option>& options) {
  std::string text;
  for (const auto& option : options) {
    text += option.name.text + (option.value ? "=" + *option.value : "") + (option.star ? "*" : "");
    for (const auto& column : option.columns) text += ":" + column.text;
    text += " ";
  }
  return text;
}

TEST(Expressions, Precedence) {
  expect_trees({
      {"a + b * c ^ d - e", "(- (+ a (* b (^ c d))) e)"},
      {"2 ^ 3 ^ 4", "(^ (^ 2 3) 4)"},
      {"-a ^ b", "(^ (- a) b)"},
      {"-1::text", "(- (:text 1))"},
      {"a || b + c || d", "(|| (|| a (+ b c)) d)"},
      {"@ a + b", "(@ (+ a b))"},
      {"a OR b AND c AND NOT d OR e", "(or a (and b c (not d)) e)"},
      {"NOT a = b IS NULL", "(not (is-null (= a b)))"},
      {"a = NOT b AND c", "(and (= a (not b)) c)"},
      {"a IS NULL = b ISNULL IS NOT TRUE", "(isnt-true (is-null (= (is-null a) b)))"},
      {"a IS NOT DISTINCT FROM b < c", "(isnt-distinct a (< b c))"},
      {"a BETWEEN b + 1 AND c AND d", "(and (between a (+ b 1) c) d)"},
      {"a NOT BETWEEN SYMMETRIC b AND c = d", "(= (!symmetric a b c) d)"},
      {"a + 1 NOT IN (1, 2) != b", "(<> (!in (+ a 1) 1 2) b)"},
      {"a NOT ILIKE b || c ESCAPE d", "(!~~* a (like_escape! (|| b c) d))"},
      {"a SIMILAR TO b", "(~ a (similar_to_escape! b))"},
      {"a + b AT TIME ZONE c COLLATE \"C\"", "(+ a (timezone! (collate-C c) b))"},
      {"a OPERATOR(pg_catalog.+) b + c", "(+ a (+ b c))"},
  });
}

TEST(Expressions, OperatorsEndAsInPostgres) {
  expect_trees({{"a<-1", "(< a (- 1))"},
                {"a*+-b", "(* a (+ (- b)))"},
                {"a@-b", "(@- a b)"},
                {"a->>b", "(->> a b)"},
                {"a*/* x /* y */ */b", "(* a b)"},
                {"a||--x\nb", "(|| a b)"}});
}

TEST(Expressions, SpecialForms) {
  expect_trees({
      {"CASE a WHEN 1 THEN b ELSE NULL END", "(switch-else a 1 b null)"},
      {"CASE WHEN a THEN 1 WHEN b THEN 2 END", "(case a 1 b 2)"},
      {"EXTRACT(Year FROM d)", "(extract! #year d)"},
      {"SUBSTRING(s FOR 2 FROM 3)", "(substring! s 3 2)"},
      {"SUBSTRING(s FOR 2)", "(substring! s #1 2)"},
      {"TRIM(LEADING 'x' FROM s)", "(ltrim! s 'x')"},
      {"TRIM(s, 'x')", "(btrim! s 'x')"},
      {"POSITION(a || b IN (c))", "(position! c (|| a b))"},
      {"OVERLAY(s PLACING r FROM 1)", "(overlay! s r 1)"},
      {"pg_catalog.left(s, $2)", "(pg_catalog.left! s $2)"},
      {"CURRENT_TIMESTAMP(3)", "(current_timestamp! 3)"},
      {"s.\"T\"\"\".Select[1][2:][:3]", "(:u (l: (at s.T\".select 1) 2) 3)"},
      {"(a).b", "(.b a)"},
      {"t.*", "t*"},
      {"(a, b) < ROW(1.5, TRUE)", "(< (row a b) (row 1.5 true))"},
      {"a <> ALL (ARRAY[[1], [2]])", "(<>all[] a (array (array 1) (array 2)))"},
  });
}

TEST(Expressions, Types) {
  expect_trees({
      {"TRY_CAST(a AS DOUBLE PRECISION)", "(?float8 a)"},
      {"a::DECIMAL(10, -2)::int[3]", "(:int4[] (:numeric,10,-2 a))"},
      {"a::float(24)::char::character varying(5)", "(:varchar,5 (:bpchar,1 (:float4 a)))"},
      {"TIMESTAMP(3) WITH TIME ZONE 'x'", "(:timestamptz,3 'x')"},
      {"pg_catalog.date 'x'", "(:date 'x')"},
      {"INTERVAL '5 minutes'", "(:interval '5 minutes')"},
      {"INTERVAL '5' MINUTES", "(:interval/mm '5')"},
      {"INTERVAL '1 2' DAY TO SECOND(3)", "(:interval/Ds,3 '1 2')"},
  });
}

TEST(Expressions, BracketsAroundQueries) {
  expect_trees({
      {"(((SELECT 1)))", "query"},
      {"((SELECT 1) + 2)", "(+ query 2)"},
      {"(((SELECT 1)) UNION SELECT 2)", "query"},
      {"f((SELECT 1))", "(f! query)"},
      {"a IN ((SELECT 1))", "(=any a)"},
      {"a IN ((SELECT 1), 2)", "(in a query 2)"},
      {"a NOT IN (VALUES (1))", "(not (=any a))"},
      {"a > ALL (TABLE t) OR EXISTS (WITH w AS (SELECT) TABLE w)", "(or (>all a) exists)"},
  });
}

TEST(Expressions, PositionsAreByteOffsets) {
  const ast::Expr sum = parse_expr("'é' || x");
  EXPECT_EQ(sum.operands[0].position, 7);
  EXPECT_EQ(sum.position, 12);
  EXPECT_EQ(sum.operands[1].position, 15);
}

TEST(Expressions, AggregatesAndWindows) {
  const auto call = *parse_expr(
                         "f(DISTINCT a ORDER BY b DESC NULLS LAST) FILTER (WHERE c) OVER (w PARTITION BY d "
                         "ROWS BETWEEN -1 PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE TIES)")
                         .as<ast::Call>();
  EXPECT_TRUE(call.distinct && call.order_by.at(0).descending);
  EXPECT_EQ(call.order_by[0].nulls_first, false);
  EXPECT_EQ(show(*call.filter), "c");
  EXPECT_EQ(call.over->base->text, "w");
  EXPECT_EQ(show(*call.over->frame->start.offset), "(- 1)");
  EXPECT_EQ(call.over->frame->end.kind, ast::FrameBound::Kind::UnboundedFollowing);
  EXPECT_EQ(call.over->frame->exclude, ast::Frame::Exclude::Ties);
  EXPECT_TRUE(parse_expr("mode() WITHIN GROUP (ORDER BY a)").as<ast::Call>()->within_group);
}

TEST(Queries, KeywordsAsNames) {
  for (const std::string word : {"emit", "year", "filter", "time", "interval", "values", "between", "rows", "session",
                                 "watermark", "stream", "position", "double", "escape", "set", "operator", "if"}) {
    const auto select = parse_select("SELECT " + word + ", t." + word + " AS " + word + " FROM " + word + " " + word +
                                     " WHERE " + word + " BETWEEN 1 AND 2");
    EXPECT_EQ(show(select.items.at(0).expr), word);
    EXPECT_EQ(select.from.at(0).alias->name.text, word);
    EXPECT_EQ(parse_as<ast::CreateRelation>("CREATE TABLE " + word + " (" + word + " int)").columns.at(0).name.text,
              word);
  }
  EXPECT_EQ(parse_select("SELECT 1 desc, 2 days").items.at(1).alias->text, "days");
}

TEST(Queries, IntersectBindsTighter) {
  const auto query =
      parse_as<ast::Query>("TABLE a UNION ALL TABLE b INTERSECT TABLE c EXCEPT TABLE d ORDER BY 1 OFFSET 2 LIMIT 3");
  const auto& except = std::get<ast::SetOperation>(query.body);
  const auto& both = std::get<ast::SetOperation>(except.left->body);
  EXPECT_EQ(except.kind, ast::SetOperation::Kind::Except);
  EXPECT_TRUE(both.all && !except.all);
  EXPECT_EQ(std::get<ast::SetOperation>(both.right->body).kind, ast::SetOperation::Kind::Intersect);
  EXPECT_EQ(show(query.order_by.at(0).expr) + show(*query.offset) + show(*query.limit), "123");
}

TEST(Queries, JoinsNest) {
  const auto from =
      parse_select("SELECT FROM a LEFT JOIN b JOIN c USING (k) ON x CROSS JOIN LATERAL (SELECT) d (e)").from;
  const auto& cross = std::get<ast::Join>(from.at(0).node);
  const auto& left = std::get<ast::Join>(cross.left->node);
  EXPECT_TRUE(std::get<ast::DerivedTable>(cross.right->node).lateral);
  EXPECT_EQ(cross.right->alias->columns.at(0).text, "e");
  EXPECT_EQ(left.kind, ast::Join::Kind::Left);
  EXPECT_EQ(show(*left.on), "x");
  EXPECT_EQ(std::get<ast::Join>(left.right->node).using_columns.at(0).text, "k");
}

TEST(Queries, GroupingSets) {
  const auto items = parse_select("SELECT GROUP BY GROUPING SETS ((), (a, b), ROLLUP (c)), CUBE (d), cube").group_by;
  EXPECT_EQ(show(items.at(0)) + show(items.at(1)) + show(items.at(2)), "(sets empty (row a b) (rollup c))(cube d)cube");
}

TEST(Queries, EverySpellingOfTumble) {
  for (const std::string spelling : {"TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), x))", "TUMBLE(TABLE s, DESCRIPTOR(ts), x)",
                                     "TUMBLE(s, ts, x)", "TABLE(TUMBLE(s, ts, x)) AS w"}) {
    const auto window = std::get<ast::WindowTable>(parse_select("SELECT * FROM " + spelling).from.at(0).node);
    EXPECT_EQ(std::get<ast::TableRef>(window.input->node).name.name, "s");
    EXPECT_EQ(window.time_column.text, "ts");
    EXPECT_EQ(show(window.arguments.at(0)), "x");
  }
}

TEST(Queries, LiteralRowsGiveTheSameTreesAsTheGrammar) {
  const std::string row = "1, -2.5, + 3, 'a''b', E'\\n', NULL, True, false, DEFAULT";
  const auto rows =
      std::get<ast::Values>(parse_as<ast::Query>("VALUES (" + row + "), (" + row + ", x), (" + row + ")").body).rows;
  ASSERT_EQ(rows.size(), 3);
  const size_t stride = row.size() + 4;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    EXPECT_EQ(show(rows[0][i]), show(rows[1].at(i)));
    EXPECT_EQ(show(rows[0][i]), show(rows[2].at(i)));
    EXPECT_EQ(rows[0][i].position + stride, rows[1][i].position);
  }
  for (size_t i = 0; i < 3; ++i) EXPECT_EQ(rows[i][3].as<ast::Literal>()->ordinal, 3 + 5 * i);
}

TEST(Statements, BoundsLeaveOutSemicolonsAndComments) {
  const std::string sql = "; /* a */ SELECT ';' ;; VALUES (1), (2) -- b";
  const auto statements = parse(sql);
  ASSERT_EQ(statements.size(), 2);
  EXPECT_EQ(sql.substr(statements[0].begin, statements[0].end - statements[0].begin), "SELECT ';'");
  EXPECT_EQ(sql.substr(statements[1].begin, statements[1].end - statements[1].begin), "VALUES (1), (2)");
  EXPECT_TRUE(parse("").empty());
}

TEST(Statements, CreateStream) {
  const auto create = parse_as<ast::CreateRelation>(
      "CREATE STREAM IF NOT EXISTS s (a INT DEFAULT 1 + 2 NOT NULL, b AS a * 2, PRIMARY KEY (a), WATERMARK FOR t AS t "
      "- d) "
      "WITH (retention = '0', \"kafka.X\" = -1, table = Off, a.b)");
  EXPECT_TRUE(create.kind == ast::ObjectKind::Stream && create.if_not_exists);
  EXPECT_EQ(show(*create.columns.at(0).constraints.at(0).expr), "(+ 1 2)");
  EXPECT_EQ(create.columns[0].constraints.at(1).kind, ast::Constraint::Kind::NotNull);
  EXPECT_EQ(create.columns.at(1).constraints.at(0).kind, ast::Constraint::Kind::Generated);
  EXPECT_EQ(create.constraints.at(0).columns.at(0).text, "a");
  EXPECT_EQ(show(create.watermark->expr), "(- t d)");
  EXPECT_EQ(show(create.options), "retention=0 kafka.X=-1 table=off a.b ");
}

TEST(Statements, EmitIsNoAlias) {
  for (const std::string query : {"SELECT 1", "SELECT * FROM t", "SELECT * FROM t emit", "SELECT FROM a JOIN b ON c"}) {
    const std::string sql = "CREATE VIEW v AS " + query + " EMIT ON WINDOW CLOSE";
    const auto view = parse_as<ast::CreateView>(sql);
    EXPECT_EQ(view.emit, ast::Emit::OnWindowClose);
    EXPECT_EQ(sql.substr(view.query_begin, view.query_end - view.query_begin), query);
    EXPECT_EQ(parse_as<ast::CreateView>("CREATE VIEW v AS " + query + " EMIT FINAL").emit, ast::Emit::Final);
  }
}

TEST(Statements, Changes) {
  const auto insert =
      parse_as<ast::Insert>("INSERT INTO t (a) (SELECT 1) ON CONFLICT (a) DO UPDATE SET (a, b) = (1, 2) RETURNING *");
  EXPECT_TRUE(insert.columns.size() == 1 && insert.rows && insert.returning.size() == 1);
  EXPECT_EQ(insert.on_conflict->assignments.at(0).columns.size(), 2);
  EXPECT_FALSE(parse_as<ast::Insert>("INSERT INTO t DEFAULT VALUES").rows);
  EXPECT_FALSE(parse_as<ast::Update>("UPDATE t SET set = DEFAULT").alias);
  EXPECT_EQ(parse_as<ast::Delete>("WITH w AS (SELECT) DELETE FROM t x USING w").alias->text, "x");
}

TEST(Statements, OldAndNewCopyOptionsAgree) {
  for (const char* options : {"WITH CSV HEADER DELIMITER AS ';' NULL '' FORCE QUOTE * FORCE NOT NULL a, b",
                              "(FORMAT CSV, HEADER, DELIMITER ';', NULL '', FORCE_QUOTE *, FORCE_NOT_NULL (a, b))"}) {
    EXPECT_EQ(show(parse_as<ast::Copy>(std::string("COPY  t (a, b) FROM STDIN ") + options).options),
              "format=csv header delimiter=; null= force_quote* force_not_null:a:b ");
  }
  EXPECT_TRUE(parse_as<ast::Copy>("COPY  ( SELECT 1 ) TO STDOUT ").query);
}

TEST(Statements, Sessions) {
  using Control = ast::TransactionControl;
  EXPECT_EQ(parse_as<ast::SetSetting>("SET LOCAL search_path TO A, 'b'").value, "a, b");
  EXPECT_EQ(parse_as<ast::SetSetting>("SET TIME ZONE 'UTC'").name.text, "timezone");
  EXPECT_FALSE(parse_as<ast::SetSetting>("SET a = DEFAULT").value);
  EXPECT_EQ(parse_as<ast::SetSetting>("RESET ALL").name.text, "all");
  EXPECT_EQ(parse_as<ast::ShowSetting>("SHOW TRANSACTION ISOLATION LEVEL").name.text, "transaction_isolation");
  EXPECT_EQ(parse_as<ast::ShowRelations>("SHOW STREAMS").kind, ast::ObjectKind::Stream);
  EXPECT_EQ(parse_as<ast::ShowCreate>("SHOW CREATE VIEW s.v").name.schema, "s");
  EXPECT_EQ(show(parse_as<ast::Explain>("EXPLAIN (LLVM) VIEW v").options), "llvm ");
  const auto begin = parse_as<Control>("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  EXPECT_TRUE(begin.isolation == Control::Isolation::RepeatableRead && begin.read_only == true);
  EXPECT_EQ(parse_as<Control>("ROLLBACK TO SAVEPOINT").savepoint, "savepoint");
  EXPECT_EQ(parse_as<Control>("END").action, Control::Action::Commit);
}

}  // namespace
}  // namespace freshet
