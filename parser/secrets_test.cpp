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
  for (const char* sql :
       {"", "SELECT password FROM users WHERE name = 'a'", "CREATE ROLE a; SELECT 'b'", "SELECT 'a"}) {
    EXPECT_EQ(without_secrets(sql), sql);
  }
}

TEST(Secrets, NoMistakeShowsOne) {
  for (const char* sql : {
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
