// Run-time parameters, as drivers and pools use them.

#include "tests/support/wire_test.h"

namespace freshet::testing {
namespace {

class Settings : public WireTest {
 protected:
  /// What SHOW says after a SET, or else the error.
  std::string after_set(const std::string& name, const std::string& setting) {
    const std::string answer = ask("SET " + name + " = " + setting);
    return answer.starts_with("E[") ? answer.substr(2, 5) : value("SHOW " + name);
  }
};

TEST_F(Settings, AreShownInTheirUsualSpelling) {
  EXPECT_EQ(after_set("statement_timeout", "120000"), "2min");
  EXPECT_EQ(after_set("statement_timeout", "'90.5 s'"), "90500ms");
  EXPECT_EQ(after_set("lock_timeout", "'24h'"), "1d");
  EXPECT_EQ(after_set("client_encoding", "'utf-8'"), "UTF8");
  EXPECT_EQ(after_set("client_encoding", "'sql_ascii'"), "SQL_ASCII");
  EXPECT_EQ(after_set("DateStyle", "iso"), "ISO, MDY");
  EXPECT_EQ(after_set("client_min_messages", "DEBUG"), "debug2");
  EXPECT_EQ(after_set("default_transaction_read_only", "false"), "off");
  EXPECT_EQ(after_set("search_path", R"('$user', "Odd, ""one", PLAIN)"), R"("$user", "Odd, ""one", plain)");
  EXPECT_EQ(after_set("application_name", "'żuk'"), "??uk");
  EXPECT_EQ(value("SHOW max_index_keys"), "32");
  EXPECT_EQ(value("SHOW max_identifier_length"), "63");
  EXPECT_EQ(value(*connect(terminated("client_encoding") + terminated("'utf-8'")), "SHOW client_encoding"), "UTF8");
}

TEST_F(Settings, RefuseBadValues) {
  for (const char* bad : {"-1", "'soon'", "'1 week'", "'25d'", "'nan'"}) {
    EXPECT_EQ(after_set("statement_timeout", bad), "22023") << bad;
  }
  EXPECT_EQ(after_set("client_min_messages", "loud"), "22023");
  EXPECT_EQ(after_set("server_version", "'16'"), "55P02");
  EXPECT_EQ(after_set("no_such_thing", "1"), "42704");
  EXPECT_TRUE(contains(ask(R"(SELECT set_config('search_path', 'a,,"b', false))"), "E[22023]"));
}

TEST_F(Settings, RefuseValuesThatWouldHaveNoEffect) {
  if (against_postgres()) GTEST_SKIP() << "There they have one.";
  for (const auto& [name, setting] : {std::pair("DateStyle", "German"),
                                      {"DateStyle", "'ISO, DMY'"},
                                      {"IntervalStyle", "iso_8601"},
                                      {"extra_float_digits", "0"},
                                      {"client_encoding", "LATIN1"},
                                      {"bytea_output", "escape"},
                                      {"standard_conforming_strings", "off"},
                                      {"transaction_isolation", "serializable"}}) {
    EXPECT_EQ(after_set(name, setting), "0A000") << name;
  }
}

TEST_F(Settings, FollowTheTransaction) {
  ask("SET application_name = kept");
  ask("BEGIN; SET application_name = undone; ROLLBACK");
  EXPECT_EQ(raw_->body('S'), terminated("application_name") + terminated("kept"));
  EXPECT_EQ(value("BEGIN; SET LOCAL application_name = brief; SHOW application_name"), "brief");
  EXPECT_EQ(value("SAVEPOINT s; SET application_name = inner_one; ROLLBACK TO s; SHOW application_name"), "brief");
  EXPECT_EQ(value("COMMIT; SHOW application_name"), "kept");
  exchange(unnamed("SET application_name = failed") + unnamed("SELECT 1 / 0") + kSync);
  EXPECT_EQ(value("SHOW application_name"), "kept");
  EXPECT_EQ(ask("SET LOCAL application_name = useless"), "N[25P01] C(SET) Z(I)");
}

TEST_F(Settings, TellTheModeOfTheTransaction) {
  ask("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
  EXPECT_EQ(value("SHOW TRANSACTION ISOLATION LEVEL"), "read uncommitted");
  EXPECT_EQ(value("BEGIN READ ONLY; SET transaction_isolation = 'repeatable read'; SHOW transaction_isolation"),
            "repeatable read");
  EXPECT_EQ(value("SELECT current_setting('transaction_read_only')"), "on");
  EXPECT_EQ(ask("DELETE FROM t"), "E[25006] Z(E)");
}

TEST_F(Settings, AClientMayKeepItsOwn) {
  EXPECT_EQ(ask("SHOW app.tenant"), "E[42704] Z(I)");
  EXPECT_EQ(after_set("App.Tenant", "'acme'"), "acme");
  EXPECT_EQ(value("RESET ALL; SELECT '<' || current_setting('app.tenant') || '>'"), "<>");
}

TEST_F(Settings, APoolResetsTheSession) {
  const std::string dirty = "SET search_path = public; PREPARE s AS SELECT 1; DECLARE c CURSOR WITH HOLD FOR SELECT 1";
  ask(dirty);
  EXPECT_EQ(ask("CLOSE ALL; UNLISTEN *; RESET ALL"), "C(CLOSE CURSOR ALL) C(UNLISTEN) C(RESET) Z(I)");
  EXPECT_EQ(value("SHOW search_path"), "wire_test");
  EXPECT_EQ(value("EXECUTE s"), "1");
  ask("DEALLOCATE s;" + dirty);
  EXPECT_EQ(ask("BEGIN; DISCARD ALL"), "C(BEGIN) E[25001] Z(E)");
  ask("ROLLBACK");
  EXPECT_EQ(exchange(unnamed("DISCARD ALL") + kSync), "1 2 C(DISCARD ALL) Z(I)");
  EXPECT_EQ(value("SHOW search_path"), "wire_test");
  EXPECT_EQ(ask("EXECUTE s"), "E[26000] Z(I)");
  EXPECT_EQ(ask("FETCH c"), "E[34000] Z(I)");
}

}  // namespace
}  // namespace freshet::testing
