// What needs no server. tests/postgres_*_test.cpp run both connectors against one.

#include <gtest/gtest.h>

#include "connectors/postgres/dsn.h"
#include "connectors/postgres/pgoutput.h"
#include "connectors/postgres/remote_table.h"

namespace freshet::postgres {
namespace {

using namespace std::string_literals;

std::string code_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ((error.message + error.detail + error.hint).find("s3cret"), std::string::npos);
    return error.code;
  }
  return "ok";
}

std::string data(const std::string& body) { return "w" + std::string(24, '\0') + body; }

// Laid out by PostgreSQL's manual, "Logical Replication Message Formats".
const std::string kBegin = data("B\0\0\0\x16\xb3\x74\xd8\x48\0\0\0\0\0\0\0\5\0\0\2\0"s);
const std::string kLayout =
    data("R\0\0\0\7public\0t\0d\0\2\1id\0\0\0\0\x17\xff\xff\xff\xff\0note\0\0\0\0\x19\xff\xff\xff\xff"s);
const std::string kUpdate = data(
    "U\0\0\0\7K\0\2t\0\0\0\1"
    "1nN\0\2t\0\0\0\2"
    "20u"s);
const std::string kTruncate = data("T\0\0\0\2\0\0\0\0\7\0\0\0\x09"s);

TEST(Pgoutput, ReadsMessages) {
  const auto begin = std::get<pgoutput::Begin>(pgoutput::parse(kBegin));
  EXPECT_EQ(lsn_text(begin.commit), "16/B374D848");
  EXPECT_EQ(begin.commit, parse_lsn("16/B374D848"));
  EXPECT_EQ(begin.time, 946'684'800'000'005);

  const auto layout = std::get<pgoutput::Layout>(pgoutput::parse(kLayout));
  ASSERT_EQ(layout.columns.size(), 2U);
  EXPECT_TRUE(layout.columns[0].identifies);
  EXPECT_FALSE(layout.columns[1].identifies);
  EXPECT_EQ(layout.columns[1].name, "note");

  const auto change = std::get<pgoutput::Change>(pgoutput::parse(kUpdate));
  EXPECT_EQ(change.before, (Tuple{{Cell::Kind::Text, "1"}, {}}));
  EXPECT_EQ(change.after, (Tuple{{Cell::Kind::Text, "20"}, {Cell::Kind::Unchanged}}));
  EXPECT_EQ(std::get<pgoutput::Truncate>(pgoutput::parse(kTruncate)).tables, (std::vector<uint32_t>{7, 9}));
}

TEST(Pgoutput, RefusesWhatIsShortLongOrUnknown) {
  for (const std::string& message : {kBegin, kLayout, kUpdate, kTruncate}) {
    for (size_t size = 0; size < message.size(); ++size) {
      EXPECT_EQ(code_of([&] { pgoutput::parse(message.substr(0, size)); }), "08P01");
    }
    EXPECT_EQ(code_of([&] { pgoutput::parse(message + "x"); }), "08P01");
  }
  for (const std::string& body : {"Z"s, "D\0\0\0\7N\0\0"s, "I\0\0\0\7K\0\0"s, "I\0\0\0\7N\0\1b\0\0\0\0"s}) {
    EXPECT_EQ(code_of([&] { pgoutput::parse(data(body)); }), "08P01");
  }
  for (const char* text : {"", "16", "16/", "/1", "1/2/3", "1/100000000"}) {
    EXPECT_EQ(code_of([&] { parse_lsn(text); }), "08P01") << text;
  }
}

TEST(PostgresDsn, RefusesWhatWouldPutAPasswordInAnError) {
  for (const char* dsn :
       {"password=a s3cret", "password='s3cret", "user= password=s3cret", "s3cret", "postgres://me:a@s3cret@db/shop",
        "postgresql://me:s3cret/a@db/shop", "postgres://me:s3cret%@db"}) {
    EXPECT_EQ(code_of([&] { check_dsn(dsn); }), "22023") << dsn;
  }
  for (const char* dsn : {"host=db password='a s3cret@/password='", "postgres://me:s3cret%40?@db/shop", "postgres://db",
                          "postgresql://db/shop?user=me@example"}) {
    EXPECT_EQ(code_of([&] { check_dsn(dsn); }), "ok") << dsn;
  }
}

TEST(PostgresTypes, AKeyMayNotBeRoundedOrRespelled) {
  using enum TypeId;
  const auto outcomes = [](Type from, Type to) {
    return code_of([&] { require_conversion(from, to, false, {}, {}); }) + " " +
           code_of([&] { require_conversion(from, to, true, {}, {}); });
  };
  EXPECT_EQ(outcomes(Int32, Int64), "ok ok");
  EXPECT_EQ(outcomes(Unknown, Text), "ok ok");
  EXPECT_EQ(outcomes({Numeric, 8, 2}, Numeric), "ok ok");
  EXPECT_EQ(outcomes(Numeric, {Numeric, 8, 2}), "ok 42804");
  EXPECT_EQ(outcomes(Timestamp, {Timestamp, 3}), "ok 42804");
  EXPECT_EQ(outcomes(Int64, Float64), "ok 42804");
  EXPECT_EQ(outcomes(Text, Int32), "ok 42804");
  EXPECT_EQ(outcomes(Text, {Bpchar, 3}), "ok 42804");  // 'a' and 'a ' would be one.
  EXPECT_EQ(outcomes({Bpchar, 2}, {Bpchar, 3}), "ok ok");
  EXPECT_EQ(outcomes(Numeric, Int64), "ok ok");
  EXPECT_EQ(outcomes({Numeric, 8, 0}, Int64), "ok ok");
  EXPECT_EQ(outcomes({Numeric, 8, 2}, Int64), "42804 42804");  // PostgreSQL refuses '3.00'::bigint.
  EXPECT_EQ(outcomes(Timestamp, Date), "42804 42804");
  EXPECT_EQ(outcomes(array_of(Int32), Int32), "42804 42804");
}

}  // namespace
}  // namespace freshet::postgres
