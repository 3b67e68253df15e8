// The trees of statements about sessions, roles and named objects.

#include <gtest/gtest.h>

#include "parser/parser.h"
#include "parser/words.h"

namespace freshet {
namespace {

template <typename T>
T parse_as(std::string_view sql) {
  return std::get<T>(parse(sql).at(0).node);
}

std::string_view text_of(const ast::StatementPtr& statement, std::string_view sql) {
  return sql.substr(statement->begin, statement->end - statement->begin);
}

TEST(Commands, Subscribe) {
  const auto plain = parse_as<ast::Subscribe>("SUBSCRIBE TO s.v WITH (progress, after = 7)");
  EXPECT_EQ(plain.relation.schema + plain.relation.name + *plain.options.at(1).value, "sv7");
  const auto copy = parse_as<ast::Copy>("COPY (SUBSCRIBE v WITH (snapshot = false)) TO STDOUT WITH BINARY");
  EXPECT_EQ(copy.query, nullptr);
  EXPECT_EQ(copy.subscribe->options.at(0).value, "false");
  EXPECT_EQ(copy.options.at(0).value, "binary");
}

TEST(Commands, DeclareHoldsAStatement) {
  const std::string sql = "DECLARE \"C\" BINARY NO SCROLL CURSOR WITH HOLD FOR WITH w AS (SELECT $1) TABLE w;";
  const auto cursor = parse_as<ast::DeclareCursor>(sql);
  EXPECT_TRUE(cursor.name.text == "C" && cursor.binary && cursor.hold);
  EXPECT_EQ(text_of(cursor.statement, sql), "WITH w AS (SELECT $1) TABLE w");

  const auto live = parse_as<ast::DeclareCursor>("DECLARE c CURSOR WITHOUT HOLD FOR SUBSCRIBE v");
  EXPECT_FALSE(live.binary || live.hold);
  EXPECT_EQ(std::get<ast::Subscribe>(live.statement->node).relation.name, "v");
}

TEST(Commands, EverySpellingOfFetch) {
  const std::pair<const char*, std::optional<uint64_t>> cases[] = {{"FETCH c", 1},
                                                                   {"FETCH FROM c", 1},
                                                                   {"FETCH NEXT IN c", 1},
                                                                   {"FETCH FORWARD c", 1},
                                                                   {"FETCH 5 c", 5},
                                                                   {"FETCH FORWARD 5 FROM c", 5},
                                                                   {"FETCH +5 c", 5},
                                                                   {"FETCH ALL c", std::nullopt},
                                                                   {"FETCH FORWARD ALL FROM c", std::nullopt}};
  for (const auto& [sql, count] : cases) {
    const auto fetch = parse_as<ast::Fetch>(sql);
    EXPECT_TRUE(fetch.cursor.text == "c" && fetch.count == count && !fetch.move) << sql;
  }
  EXPECT_EQ(parse_as<ast::Fetch>("FETCH next").cursor.text, "next");
  EXPECT_TRUE(parse_as<ast::Fetch>("MOVE 2 IN c").move);
  EXPECT_FALSE(parse_as<ast::CloseCursor>("CLOSE ALL").name);
  EXPECT_EQ(parse_as<ast::CloseCursor>("CLOSE \"all\"").name->text, "all");
}

TEST(Commands, PreparedStatements) {
  const std::string sql = "PREPARE p (int, text[]) AS INSERT INTO t VALUES ($1, $2)";
  const auto prepare = parse_as<ast::Prepare>(sql);
  EXPECT_TRUE(prepare.parameter_types.at(0).name == "int4" && prepare.parameter_types.at(1).array);
  EXPECT_EQ(text_of(prepare.statement, sql), "INSERT INTO t VALUES ($1, $2)");
  EXPECT_EQ(parse_as<ast::Execute>("EXECUTE p (1 + 1, '{}')").arguments.size(), 2);
  EXPECT_TRUE(parse_as<ast::Execute>("EXECUTE p").arguments.empty());
  EXPECT_FALSE(parse_as<ast::Deallocate>("DEALLOCATE PREPARE ALL").name);
  EXPECT_EQ(parse_as<ast::Deallocate>("DEALLOCATE prepare").name->text, "prepare");
  EXPECT_EQ(parse_as<ast::Discard>("DISCARD TEMP").kind, ast::Discard::Kind::Temporary);
  EXPECT_EQ(parse("CLOSE ALL; UNLISTEN *; UNLISTEN a; RESET ALL; DISCARD ALL").size(), 5);
}

TEST(Commands, RolesAndSchemasAreSettings) {
  const std::pair<const char*, const char*> cases[] = {
      {"SET ROLE Ann", "role=ann"},
      {"SET LOCAL ROLE NONE", "role=none"},
      {"SET ROLE TO 'Ann'", "role=Ann"},
      {R"(SET search_path TO "A""b", '$user', '', Public)", R"(search_path="A""b", "$user", "", public)"},
      {"RESET ROLE", "role=-"},
      {"SET SESSION AUTHORIZATION ann", "session_authorization=ann"},
      {"SET SESSION SESSION AUTHORIZATION DEFAULT", "session_authorization=-"}};
  for (const auto& [sql, expected] : cases) {
    const auto set = parse_as<ast::SetSetting>(sql);
    EXPECT_EQ(set.name.text + "=" + set.value.value_or("-"), expected);
  }
}

TEST(Commands, RoleOptions) {
  const auto role = parse_as<ast::CreateRole>(
      "CREATE USER a WITH NOSUPERUSER CREATEROLE CONNECTION LIMIT -1 ENCRYPTED PASSWORD 'it''s' IN ROLE b, c ROLE d");
  EXPECT_TRUE(role.options.login == true && role.options.superuser == false && role.options.create_role == true);
  EXPECT_FALSE(role.options.inherit.has_value());
  EXPECT_EQ(role.options.connection_limit, -1);
  EXPECT_EQ(role.options.password->secret, "it's");
  EXPECT_EQ(role.member_of.at(1).name + role.members.at(0).name, "cd");
  EXPECT_EQ(parse_as<ast::CreateRole>("CREATE USER a NOLOGIN").options.login, false);
  EXPECT_FALSE(parse_as<ast::CreateRole>("CREATE ROLE a").options.login.has_value());

  const auto alter = parse_as<ast::AlterRole>("ALTER USER CURRENT_USER PASSWORD NULL VALID UNTIL 'infinity'");
  EXPECT_EQ(alter.role.kind, ast::RoleName::Kind::CurrentUser);
  EXPECT_FALSE(alter.options.login.has_value() || alter.options.password->secret);
  EXPECT_TRUE(parse_as<ast::DropRole>("DROP USER IF EXISTS a, b").if_exists);

  const auto schema = parse_as<ast::CreateSchema>("CREATE SCHEMA AUTHORIZATION a");
  EXPECT_EQ(schema.name.text + "/" + schema.owner->name, "/a");
}

TEST(Commands, Grants) {
  using enum ast::GrantPrivileges::Target;
  const auto grant = parse_as<ast::GrantPrivileges>("GRANT SELECT, insert ON TABLE s.t, schema TO PUBLIC, GROUP a");
  EXPECT_TRUE(!grant.revoke && grant.target == Relations);
  EXPECT_EQ(grant.privileges.at(0).text + grant.objects.at(0).schema + grant.objects.at(1).name, "selectsschema");
  EXPECT_EQ(grant.grantees.at(0).kind, ast::RoleName::Kind::Public);

  const auto revoke = parse_as<ast::GrantPrivileges>("REVOKE ALL PRIVILEGES ON ALL TABLES IN SCHEMA s FROM a CASCADE");
  EXPECT_TRUE(revoke.revoke && revoke.privileges.empty() && revoke.target == RelationsInSchemas);
  EXPECT_EQ(parse_as<ast::GrantPrivileges>("GRANT USAGE, CREATE ON SCHEMA s TO a").target, Schemas);
  EXPECT_EQ(parse_as<ast::GrantPrivileges>("GRANT CONNECT ON DATABASE d TO a").target, Databases);
  EXPECT_EQ(parse_as<ast::GrantPrivileges>("GRANT SELECT ON schema TO a").target, Relations);

  std::string many = "REVOKE a";
  for (int i = 0; i < 100; ++i) many += ", a";
  EXPECT_EQ(parse_as<ast::GrantRoles>(many + " FROM b").roles.size(), 101);
}

TEST(Commands, Comments) {
  using enum ast::ObjectName::Kind;
  for (const std::string relation : {"t", "s.t", "d.s.t"}) {
    const auto [object, text] = parse_as<ast::Comment>("COMMENT ON COLUMN " + relation + ".c IS $a$it's$a$");
    EXPECT_EQ(object.name.schema, relation == "t" ? "" : "s");
    EXPECT_TRUE(object.kind == Column && object.name.name == "t" && object.column.text == "c" && text == "it's");
  }
  EXPECT_EQ(parse_as<ast::Comment>("COMMENT ON MATERIALIZED VIEW v IS NULL").object.relation_kind,
            ast::ObjectKind::MaterializedView);
  EXPECT_EQ(parse_as<ast::Comment>("COMMENT ON FUNCTION f(a int) IS 'a'").object.parameters->size(), 1);
  EXPECT_FALSE(parse_as<ast::Comment>("COMMENT ON ROLE a IS ''").text);
}

TEST(Commands, RenameAndOwner) {
  using enum ast::ObjectName::Kind;
  const auto view = parse_as<ast::Rename>("ALTER VIEW IF EXISTS s.v RENAME TO w");
  EXPECT_TRUE(view.object.kind == Relation && view.if_exists && view.new_name.text == "w");
  for (const std::string word : {"", "COLUMN"}) {
    const auto column = parse_as<ast::Rename>("ALTER STREAM s RENAME " + word + " a TO b");
    EXPECT_TRUE(column.object.kind == Column && column.object.column.text == "a" && column.new_name.text == "b");
  }
  EXPECT_EQ(parse_as<ast::Rename>("ALTER USER a RENAME TO b").object.kind, Role);
  const auto add =
      parse_as<ast::AddColumns>("ALTER TABLE t ADD IF NOT EXISTS add int DEFAULT 1, ADD COLUMN quota text");
  EXPECT_EQ(add.items.at(0).text + "|" + add.items.at(1).text, "add int DEFAULT 1|quota text");
  EXPECT_TRUE(add.items[0].if_not_exists && !add.items[1].if_not_exists);
  EXPECT_TRUE(parse_as<ast::SetOptions>("ALTER STREAM s RESET (retention)").reset);
  const auto owner = parse_as<ast::ChangeOwner>("ALTER SCHEMA s OWNER TO SESSION_USER");
  EXPECT_TRUE(owner.object.kind == Schema && owner.owner.kind == ast::RoleName::Kind::SessionUser);
}

TEST(Commands, ThreePartNamesListTheirDatabases) {
  const ast::Statement statement = parse("SELECT a.s.f(s.t.c) FROM \"B\".s.t, c.s.g(), s.u").at(0);
  std::string databases;
  for (const auto& name : statement.databases) databases += name.text;
  EXPECT_EQ(databases, "aBc");

  const auto& select = std::get<ast::Select>(std::get<ast::Query>(statement.node).body);
  const auto& table = std::get<ast::TableRef>(select.from.at(0).node).name;
  const auto& function = select.items.at(0).expr.as<ast::Call>()->name;
  EXPECT_EQ(table.schema + table.name + function.schema + function.name, "stsf");
}

TEST(Commands, SamplesAndValuesInFrom) {
  const auto query = parse_as<ast::Query>("SELECT FROM t AS u TABLESAMPLE BERNOULLI (2.5), current_schema, user");
  const auto& from = std::get<ast::Select>(query.body).from;
  const auto& sample = *std::get<ast::TableRef>(from.at(0).node).sample;
  EXPECT_EQ(from.at(0).alias->name.text + sample.method.text + sample.percent.as<ast::Literal>()->text,
            "ubernoulli2.5");
  EXPECT_EQ(std::get<ast::FunctionTable>(from.at(2).node).call.as<ast::Call>()->name.name, "user");
}

TEST(Commands, TheirKeywordsAreStillNames) {
  for (const std::string word : {"subscribe", "cursor", "comment", "owner", "role", "password", "database", "tables",
                                 "connection", "valid", "until", "hold", "move", "forward", "execute", "rename"}) {
    EXPECT_EQ(parse("SELECT " + word + " " + word + ", " + word + "(1) FROM " + word + " " + word).size(), 1);
    EXPECT_EQ(parse_as<ast::Rename>("ALTER TABLE " + word + " RENAME " + word + " TO " + word).new_name.text, word);
    EXPECT_EQ(parse_as<ast::CreateRole>("CREATE ROLE " + word).name.text, word);
  }
}

TEST(Commands, ConstraintsKeepTheirText) {
  const auto table =
      parse_as<ast::CreateRelation>("CREATE TABLE t (a int DEFAULT 1 +  2, b AS a*2, CHECK ( a > 'x' ))");
  EXPECT_EQ(table.columns.at(0).constraints.at(0).text, "1 +  2");
  EXPECT_EQ(table.columns.at(1).constraints.at(0).text, "a*2");
  EXPECT_EQ(table.constraints.at(0).text, "a > 'x'");
}

TEST(Words, AreNamesAndKeywords) {
  std::string found;
  for (const Word& word : words_of("SELECT \"A\"\"b\".c, 'd' -- e\n")) {
    found += word.name + "@" + std::to_string(word.begin) + "-" + std::to_string(word.end) + " ";
  }
  EXPECT_EQ(found, "select@0-6 A\"b@7-13 c@14-15 ");
}

}  // namespace
}  // namespace freshet
