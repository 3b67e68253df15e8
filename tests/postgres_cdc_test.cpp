// Tables that follow a real PostgreSQL. Starting one is slow, so each test has several parts.

#include <fmt/format.h>

#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

const std::string kSlot = "(SELECT slot_name FROM pg_replication_slots WHERE NOT temporary)";
const std::string kLargeText = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n)";

class PostgresCdc : public PostgresTest {
 protected:
  /// Makes the table on both sides, with what `fill` puts in it before it is followed.
  void follow(const std::string& name, const std::string& columns, const std::string& fill = "") {
    remote(fmt::format("CREATE TABLE {} {}; {}", name, columns, fill));
    query(fmt::format("CREATE TABLE {} {} {}", name, columns, from(name)));
    ASSERT_TRUE(runs(name));
  }

  ::testing::AssertionResult runs(const std::string& name) { return shows(status(name), "running"); }

  ::testing::AssertionResult fails(const std::string& name, std::string_view cause) {
    return shows(status(name), cause);
  }

  ::testing::AssertionResult mirrors(const std::string& table, const std::string& change) {
    remote(change);
    return agree("SELECT * FROM " + table) << " after " << change;
  }

  bool slot_passes(const std::string& lsn) {
    return remote(fmt::format("SELECT confirmed_flush_lsn >= '{}' FROM pg_replication_slots", lsn)) == Lines{"t"};
  }

  /// Runs `sql` in PostgreSQL while the table, which is the only one, is paused.
  void while_paused(const std::string& table, const std::string& sql) {
    query(fmt::format("ALTER TABLE {} PAUSE", table));
    ASSERT_TRUE(eventually([&] { return remote("SELECT 1 FROM pg_replication_slots WHERE active").empty(); }));
    remote(sql);
    query(fmt::format("ALTER TABLE {} RESUME", table));
  }

 private:
  static std::string status(const std::string& name) {
    return fmt::format("SELECT state, last_error FROM freshet.sources WHERE name = '{}'", name);
  }
};

TEST_F(PostgresCdc, FollowsEveryKindOfChange) {
  follow("typed", kTypedColumns, kTypedRows);
  EXPECT_TRUE(agree("SELECT * FROM typed"));
  EXPECT_TRUE(mirrors("typed", "UPDATE typed SET id = id + 10;" + kTypedRows));

  for (const std::string identity : {"default", "full"}) {
    const std::string t = "docs_" + identity;
    follow(t, "(id INT PRIMARY KEY, n INT, body TEXT)",
           fmt::format("ALTER TABLE {0} REPLICA IDENTITY {1}; INSERT INTO {0} VALUES (1, 0, {2})", t, identity,
                       kLargeText));
    for (const char* change :
         {"UPDATE {0} SET n = 1", "UPDATE {0} SET id = 2",
          "INSERT INTO {0} VALUES (3, 0, {1} || 'x'); UPDATE {0} SET n = 2; UPDATE {0} SET id = -id",
          "UPDATE {0} SET body = NULL WHERE id = -2", "DELETE FROM {0} WHERE id = -3",
          "INSERT INTO {0} VALUES (4); TRUNCATE {0}; INSERT INTO {0} VALUES (5)", "TRUNCATE {0}",
          "INSERT INTO {0} SELECT n, n FROM generate_series(1, 5000) n; UPDATE {0} SET id = -id"}) {
      EXPECT_TRUE(mirrors(t, fmt::format(fmt::runtime(change), t, kLargeText)));
    }
  }

  // Columns go by name, whatever their order and type, and others may come and go.
  remote(R"(CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN cents AS INT; CREATE SCHEMA "My shop";
            CREATE TABLE "My shop"."a""b\" (unused INT, "Mood" mood, price cents, id INT PRIMARY KEY);
            INSERT INTO "My shop"."a""b\" VALUES (0, 'sad', 5, 1))");
  query(R"(CREATE TABLE odd (id BIGINT PRIMARY KEY, price NUMERIC, "Mood" TEXT, twice AS price * 2))" +
        from(R"("My shop"."a""b\")"));
  ASSERT_TRUE(runs("odd"));
  remote(
      R"(ALTER TABLE "My shop"."a""b\" DROP unused, ADD extra INT; INSERT INTO "My shop"."a""b\" VALUES ('glad', 6, 2, 0))");
  EXPECT_TRUE(agree("SELECT * FROM odd", R"(SELECT id, price, "Mood", price * 2 FROM "My shop"."a""b\")"));

  remote(R"(CREATE TABLE parts (id INT PRIMARY KEY, v TEXT) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10); INSERT INTO parts VALUES (1, 'a'), (2, 'b'))");
  query("CREATE TABLE parts (id INT PRIMARY KEY, v TEXT)" + from("parts"));
  ASSERT_TRUE(runs("parts"));
  EXPECT_TRUE(
      mirrors("parts", R"(CREATE TABLE high (v TEXT, id INT NOT NULL); ALTER TABLE parts ATTACH PARTITION high DEFAULT;
                                  UPDATE parts SET id = 11 WHERE id = 1; INSERT INTO high VALUES ('c', 12))"));
  EXPECT_TRUE(contains(refusal("CREATE TABLE low (id INT PRIMARY KEY)" + from("low")), "partition of the other"));

  // A row that does not convert, or breaks a constraint, takes its older self away.
  remote(
      "CREATE TABLE wide (id INT PRIMARY KEY, n BIGINT); INSERT INTO wide VALUES (1, 1), (2, 2), (3, 70000), (4, 4)");
  query("CREATE TABLE wide (id INT PRIMARY KEY, n SMALLINT NOT NULL)" + from("wide"));
  ASSERT_TRUE(runs("wide"));
  remote("UPDATE wide SET n = 80000 WHERE id = 1; UPDATE wide SET n = NULL WHERE id = 4");
  EXPECT_TRUE(agree("SELECT * FROM wide", "SELECT * FROM wide WHERE n < 32768"));
  const std::string letters = "SELECT convert_from(value, 'UTF8'), position, reason FROM freshet.dead_letters";
  EXPECT_TRUE(shows(letters, R"({"id":"3","n":"70000"} snapshot column "n": value "70000" is out of range)"));
  EXPECT_TRUE(shows(letters, R"({"id":"1","n":"80000"} LSN )"));
  EXPECT_TRUE(mirrors("wide", "UPDATE wide SET n = 7"));

  // Row 2 is not here, so its large value is unknown. It must not get that of row 1.
  remote(fmt::format(R"(CREATE TABLE heavy (id INT PRIMARY KEY, n INT, body TEXT);
                        INSERT INTO heavy VALUES (1, 1, {0}), (2, 70000, {0} || 'x'))",
                     kLargeText));
  query("CREATE TABLE heavy (id INT PRIMARY KEY, n SMALLINT, body TEXT)" + from("heavy"));
  ASSERT_TRUE(runs("heavy"));
  remote("DELETE FROM heavy WHERE id = 1; UPDATE heavy SET n = 2");
  EXPECT_TRUE(shows(letters, "leaves out unchanged values"));
  EXPECT_EQ(query("SELECT id FROM heavy"), Lines{});
  EXPECT_EQ(query("SELECT name, last_error FROM freshet.sources WHERE last_error IS NOT NULL"), Lines{});
}

TEST_F(PostgresCdc, ServesJoins) {
  remote(R"(CREATE TABLE rates (currency TEXT PRIMARY KEY, rate INT, ts TIMESTAMPTZ);
            INSERT INTO rates VALUES ('EUR', 1, '2020-01-01'), ('GBP', 7, '2020-01-01'))");
  query("CREATE TABLE rates (currency TEXT PRIMARY KEY, rate INT, ts TIMESTAMPTZ, WATERMARK FOR ts AS ts)" +
        from("rates"));
  query(R"(CREATE STREAM orders (id INT, currency TEXT, ts TIMESTAMPTZ, WATERMARK FOR ts AS ts);
           CREATE VIEW priced AS SELECT id, rate FROM orders o
             LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON r.currency = o.currency)");
  ASSERT_TRUE(runs("rates"));
  remote("UPDATE rates SET rate = 2, ts = '2020-02-01' WHERE currency = 'EUR'");
  const std::string before_delete = remote("SELECT clock_timestamp()").at(0);
  EXPECT_TRUE(mirrors("rates", "DELETE FROM rates WHERE currency = 'GBP'"));
  query(fmt::format(R"(INSERT INTO orders VALUES (1, 'EUR', '2020-01-15'), (2, 'EUR', '2020-02-15'), (3, 'GBP', '{}'),
                                                 (4, 'GBP', '{}'))",
                    before_delete, remote("SELECT clock_timestamp()").at(0)));
  EXPECT_EQ(query("SELECT * FROM priced ORDER BY id"), (Lines{"1 1", "2 2", "3 7", "4 NULL"}));
  query("ALTER TABLE rates RESET TO 'snapshot'");
  EXPECT_TRUE(mirrors("rates", "INSERT INTO rates VALUES ('CHF', 3, '2020-03-01')"));

  // An open transaction keeps the snapshot of `users` from starting, and holds up nothing else.
  remote("CREATE TABLE users AS SELECT n AS id, md5(n::text) AS name FROM generate_series(1, 150000) n");
  remote("ALTER TABLE users ADD PRIMARY KEY (id)");
  SqlClient slow = postgres_.connect();
  testing::query(slow, "BEGIN; UPDATE users SET name = 'late' WHERE id = 1");
  query("CREATE TABLE users (id INT PRIMARY KEY, name TEXT)" + from("users"));
  query("CREATE STREAM visits (id INT); INSERT INTO visits VALUES (1), (150000)");
  EXPECT_TRUE(shows("SELECT state, position FROM freshet.sources WHERE name = 'users'", "loading waiting"));
  EXPECT_TRUE(mirrors("rates", "UPDATE rates SET rate = 4, ts = '2020-04-01'"));
  const std::jthread finisher([&] {
    SqlClient observer(server_.port());
    EXPECT_TRUE(eventually([&] {
      return !testing::query(observer, "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'CREATE VIEW named%'").empty();
    }));
    testing::query(slow, "COMMIT");
  });
  query(
      "CREATE VIEW named AS SELECT v.id, name FROM visits v LEFT JOIN users FOR SYSTEM_TIME AS OF PROCTIME() u ON u.id "
      "= v.id");
  EXPECT_EQ(query("SELECT * FROM named ORDER BY id"),
            remote("SELECT * FROM users WHERE id IN (1, 150000) ORDER BY id"));

  // A transaction that takes many polls still shows whole.
  query("CREATE VIEW renamed AS SELECT count(*) FROM users WHERE name LIKE '!%'");
  remote("UPDATE users SET name = '!' || name");
  Lines renamed;
  EXPECT_TRUE(eventually([&] { return (renamed = query("SELECT * FROM renamed")) != Lines{"0"}; }));
  EXPECT_EQ(renamed, Lines{"150000"});
}

TEST_F(PostgresCdc, KeepsJustTheLogThatItNeeds) {
  follow("a", "(id INT PRIMARY KEY)");
  follow("b", "(id INT PRIMARY KEY)");
  EXPECT_TRUE(eventually([&] { return remote("SELECT count(*) FROM pg_replication_slots") == Lines{"1"}; }));

  remote("CREATE TABLE busy AS SELECT generate_series(1, 1000) AS n");
  std::string lsn = remote("SELECT pg_current_wal_lsn()").at(0);
  EXPECT_TRUE(eventually([&] { return slot_passes(lsn); }));

  // A paused table holds the slot back, but not the other table, nor a shutdown.
  query("ALTER TABLE a PAUSE");
  remote("INSERT INTO a VALUES (1)");
  lsn = remote("SELECT pg_current_wal_lsn()").at(0);
  EXPECT_TRUE(mirrors("b", "INSERT INTO b VALUES (1)"));
  EXPECT_TRUE(mirrors("b", "INSERT INTO b VALUES (2)"));
  EXPECT_FALSE(slot_passes(lsn));
  EXPECT_EQ(query("SELECT * FROM a"), Lines{});
  postgres_.stop();
  start_postgres();
  query("ALTER TABLE a RESUME");
  EXPECT_TRUE(mirrors("a", "INSERT INTO a VALUES (2); DELETE FROM b WHERE id = 1"));
  EXPECT_TRUE(agree("SELECT * FROM b"));
  EXPECT_TRUE(eventually([&] { return slot_passes(lsn); }));

  query("CREATE TABLE twin (id INT PRIMARY KEY)" + from("public.b"));
  query("DROP TABLE a, b");
  EXPECT_EQ(remote("SELECT tablename FROM pg_publication_tables"), Lines{"b"});
  remote("INSERT INTO b VALUES (3)");
  EXPECT_TRUE(agree("SELECT * FROM twin", "SELECT * FROM b"));
  query("DROP TABLE twin");
  EXPECT_EQ(remote("SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication"), Lines{});

  // Nor is a slot left behind that was still being made.
  SqlClient slow = postgres_.connect();
  testing::query(slow, "BEGIN; INSERT INTO busy VALUES (0)");
  query("CREATE TABLE a (id INT PRIMARY KEY)" + from("a"));
  EXPECT_TRUE(eventually([&] { return !remote("SELECT 1 FROM pg_replication_slots").empty(); }));
  query("DROP TABLE a");
  EXPECT_EQ(remote("SELECT slot_name FROM pg_replication_slots"), Lines{});

  query("CREATE TABLE a (id INT PRIMARY KEY)" + from("a"));
  postgres_.stop();
  const slt::Reply dropped = client_->execute("DROP TABLE a");
  EXPECT_FALSE(dropped.error);
  EXPECT_TRUE(contains(dropped.notices.at(0), "pg_drop_replication_slot"));
}

TEST_F(PostgresCdc, NeverSkipsChangesSilently) {
  follow("t", "(id INT PRIMARY KEY, v INT)", "CREATE SEQUENCE ids START 3; INSERT INTO t VALUES (1, 1), (2, 2)");
  remote("ALTER TABLE t RENAME v TO w");
  EXPECT_TRUE(fails("t", "has no column \"v\""));
  EXPECT_TRUE(mirrors("t", "ALTER TABLE t RENAME w TO v; UPDATE t SET v = v + 1"));
  remote("ALTER TABLE t RENAME TO u");
  EXPECT_TRUE(fails("t", "does not exist in PostgreSQL"));
  EXPECT_TRUE(mirrors("t", "UPDATE u SET v = v + 1; ALTER TABLE u RENAME TO t"));

  const std::string publication = remote("SELECT pubname FROM pg_publication").at(0);
  const std::string change =
      "DELETE FROM t WHERE id = (SELECT min(id) FROM t); INSERT INTO t (id) VALUES (nextval('ids'));";
  const std::pair<std::string, std::string> accidents[] = {
      {change + "SELECT pg_drop_replication_slot(" + kSlot + ")", "is gone"},
      {change + "COMMIT; SELECT pg_replication_slot_advance(" + kSlot + ", pg_current_wal_lsn())", "has only"},
      {"ALTER TABLE t RENAME v TO w;" + change + "ALTER TABLE t RENAME w TO v", "while it had no column \"v\""},
      {"ALTER TABLE t DROP v; ALTER TABLE t ADD v INT DEFAULT 9;" + change, "was replaced"},
      {fmt::format("ALTER PUBLICATION {0} DROP TABLE t; {1} ALTER PUBLICATION {0} ADD TABLE t", publication, change),
       "left the publication"},
      {"DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, v INT);" + change, "was replaced"},
      {change + R"(RESET ROLE; SELECT pg_switch_wal(); CREATE TABLE x (); COMMIT; SELECT pg_switch_wal(); DROP TABLE x;
                   COMMIT; SELECT pg_switch_wal(); CHECKPOINT)",
       "invalidated"}};
  for (const auto& [accident, cause] : accidents) {
    if (cause == "invalidated") {
      postgres_.stop();
      start_postgres({"max_slot_wal_keep_size=16MB"});
    }
    const Lines before = query("SELECT * FROM t ORDER BY id");
    while_paused("t", accident);
    EXPECT_TRUE(shows("SELECT state FROM freshet.sources", "retrying"));
    EXPECT_TRUE(fails("t", cause));
    EXPECT_EQ(query("SELECT * FROM t ORDER BY id"), before);
    query("ALTER TABLE t RESET TO 'snapshot'");
    ASSERT_TRUE(agree("SELECT * FROM t")) << accident;
  }
}

TEST_F(PostgresCdc, RefusesAtCreate) {
  remote(R"(CREATE TABLE t (id INT PRIMARY KEY, d DATE, g INT GENERATED ALWAYS AS (id + 1) STORED);
            CREATE TABLE bare (id INT); CREATE TABLE pair (id INT, n INT, PRIMARY KEY (id, n));
            CREATE TABLE lax (id INT PRIMARY KEY DEFERRABLE); CREATE UNLOGGED TABLE unlogged (id INT PRIMARY KEY);
            CREATE VIEW v AS SELECT 1 AS id;
            CREATE TABLE hidden (id INT PRIMARY KEY); ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
            RESET ROLE; CREATE TABLE foreign_owned (id INT PRIMARY KEY))");
  const std::string create = "CREATE TABLE x (id INT PRIMARY KEY)";
  const auto with = [&](const std::string& options) {
    return create + " WITH (connector = 'postgres-cdc', " + options + ")";
  };
  const std::string cases[][3] = {
      {create + from("nowhere"), "42P01", "nowhere does not exist"},
      {create + from("t''); DROP TABLE t; --"), "42602", "invalid name syntax"},
      {create + from("v"), "42809", "not a table"},
      {create + from("bare"), "55000", "REPLICA IDENTITY FULL"},
      {create + from("lax"), "55000", "replica identity"},
      {create + from("pair"), "55000", "is not unique"},
      {create + from("unlogged"), "0A000", "unlogged"},
      {create + from("hidden"), "42501", "row-level security"},
      {create + from("foreign_owned"), "42501", "permission denied"},
      {"CREATE TABLE x (id INT PRIMARY KEY, e INT)" + from("t"), "42703", R"(Its columns are "id", "d", "g")"},
      {"CREATE TABLE x (id INT PRIMARY KEY, d INT)" + from("t"), "42804", "integer here, but date"},
      {"CREATE TABLE x (id INT PRIMARY KEY, g INT)" + from("t"), "0A000", "generated"},
      {"CREATE TABLE x (id INT PRIMARY KEY, m INT METADATA FROM 'lsn')" + from("t"), "0A000", "METADATA"},
      {"CREATE STREAM x (id INT)" + from("t"), "0A000", "Use CREATE TABLE"},
      {with("table = 't'"), "22023", "\"dsn\" is missing"},
      {with("table = 't', slot = 's', dsn = '" + postgres_.dsn() + "'"), "22023", "\"slot\" is not known"},
      {with("table = 't', dsn = '" + postgres_.dsn() + "x'"), "08001", "password authentication failed"}};
  for (const auto& [sql, code, cause] : cases) {
    const std::string report = refusal(sql);
    EXPECT_TRUE(report.starts_with(code) && contains(report, cause)) << sql << "\n" << report;
  }
  remote("ALTER ROLE app NOREPLICATION");
  EXPECT_TRUE(contains(refusal(create + from("t")), "replication role"));
  EXPECT_EQ(remote("SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication"), Lines{});

  postgres_.stop();
  EXPECT_TRUE(refusal(create + from("t")).starts_with("08001"));
  start_postgres({"wal_level=replica"});
  EXPECT_TRUE(contains(refusal(create + from("t")), "wal_level = replica"));
}

}  // namespace
}  // namespace freshet::testing
