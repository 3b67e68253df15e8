#include "parser/secrets.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "parser/fingerprint.h"
#include "parser/parser.h"

namespace freshet {
namespace {

TEST(Secrets, AreMaskedToTheEndOfTheText) {
  EXPECT_EQ(without_secrets("CREATE USER a PASSWORD 'x' LOGIN"), "CREATE USER a PASSWORD ********");
  EXPECT_EQ(without_secrets("SELECT 'a'; alter role a password /**/ $$x$$; SELECT 2"),
            "SELECT 'a'; alter role a password /**/ ********");
}

TEST(Secrets, OtherTextIsLeftAlone) {
  for (const char* sql : {"", "SELECT password FROM users WHERE name = 'a'", "CREATE ROLE a; SELECT 'b'", "SELECT 'a",
                          "CREATE VIEW v WITH (retention = '1 day') AS SELECT * FROM t WHERE (url = 'a')"}) {
    EXPECT_EQ(without_secrets(sql), sql);
  }
}

TEST(Secrets, OptionsOfConnectorsAreHidden) {
  const std::pair<std::string, std::string> cases[] = {
      {"topic = 'orders', key = 'a'", "topic = 'orders', key = 'a'"},
      {R"("kafka.sasl.password" = 'hunter2', a = 1)", R"("kafka.sasl.password" = '********', a = 1)"},
      {"kafka.SASL.Password = hunter2", "kafka.SASL.Password = '********'"},
      {"secret = -2", "secret = '********'"},
      {R"("header.X-Api" = $$hunter2$$)", R"("header.X-Api" = '********')"},
      {"url = 'https://host:1/hunter2?a=b'", "url = 'https://host:1/********'"},
      {"url = 'https://host'", "url = 'https://host'"},
      {"registry = 'http://me:hunter2@host/'", "registry = 'http://********@host/'"},
      {"url = 'http://me:hunter2/x@host/'", "url = 'http://********'"},
      {"dsn = 'host=a password=''hunter2 x'' user=b'", "dsn = 'host=a password=********'"},
      {"dsn = 'postgresql://me:hunter2@host/shop?password=hunter2'",
       "dsn = 'postgresql://********@host/shop?********'"},
      {"dsn = 'dbname=''a b'' port=1'", "dsn = 'dbname=''a b'' port=1'"},
  };
  for (const auto& [given, shown] : cases) {
    const std::string sql = "CREATE SINK k FROM v WITH (" + given + ")";
    EXPECT_EQ(with_secret_options_hidden(sql), "CREATE SINK k FROM v WITH (" + shown + ")");
    EXPECT_EQ(without_secrets(sql).find("hunter2"), std::string::npos) << sql;
  }
}

TEST(Secrets, NoMistakeShowsOne) {
  for (const char* sql : {
           "CREATE SINK k FROM t (dsn = 'password=hunter2')",
           "CREATE ROLE a PASSWORD hunter2",
           "CREATE ROLE a PASSWORD \"hunter2\"",
           "CREATE ROLE a PASSWORD 'hunter2",
           "CREATE ROLE a PASSWORD 2hunter2",
           "CREATE ROLE a PASSWORD 'it'hunter2 's'",
           "CREATE ROLE a PASSWORD 'it'; hunter2",
           "CREATE ROLE a PASSWORD 'x' 'hunter2'",
           "CREATE ROLE a PASSWORD = 'hunter2'",
           "CREATE ROLE a PASSWORD 'hunter2\xff'",
           "CREATE ROLE PASSWORD 'hunter2'",
           "CREATE ROLE \"a PASSWORD 'hunter2'",
           "CREATE USER a PASWORD 'hunter2'",
           "CREATE USER a IDENTIFIED BY 'hunter2'",
           "CREAT USER a PASSWORD 'hunter2'",
           "SET PASSWORD 'hunter2'",
           "CREATE SOURCE s (a INT) WITH (dsn = 'password=hunter2')",
           "CREATE OR REPLACE SINK k FROM v WITH (secret = 'hunter2')",
           "ALTER SINK k SET (url = 'https://host/hunter2',)",
           "SELECT 1 /* ; ALTER ROLE a PASSWORD 'hunter2'",
       }) {
    EXPECT_EQ(without_secrets(sql).find("hunter2"), std::string::npos) << sql;
    try {
      parse(sql);
      ADD_FAILURE() << sql;
    } catch (const Error& error) {
      EXPECT_EQ((error.message + error.detail + error.hint).find("hunter2"), std::string::npos) << sql;
      EXPECT_EQ(error.message.find("0xff"), std::string::npos);
      EXPECT_TRUE(error.position) << sql;
    }
  }
}

TEST(Secrets, AFingerprintTellsOfOne) {
  EXPECT_TRUE(fingerprint("ALTER ROLE a Password E'x'")->holds_password);
  EXPECT_FALSE(fingerprint("SELECT password FROM users WHERE password = 'x'")->holds_password);
}

}  // namespace
}  // namespace freshet
