#include "auth/password.h"

#include <gtest/gtest.h>

#include "auth/crypto.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

// What PostgreSQL 15 stored for kUnprepared.
constexpr std::string_view kStored =
    "SCRAM-SHA-256$4096:pCHYaYooDwylriJv3M7v4A==$"
    "sZz2I1d5xj2XXznKkraGDO+y+21DCaJSUnHpsckXMeM=:jZ107mvDxSAc9mWMmVXlCfd1eyVDsE0kkUNC+NjxWKU=";
constexpr std::string_view kUnprepared = "I\u00adX \u2168";

std::string refusal_of(std::string_view secret) {
  try {
    verifier_for(secret);
  } catch (const Error& error) {
    EXPECT_EQ((error.message + error.detail + error.hint).find(secret), std::string::npos);
    return error.code;
  }
  return "accepted";
}

TEST(Password, HashesAsPostgresDoes) {
  const ScramVerifier stored = verifier_for(kStored).value();
  for (const std::string_view password : {kUnprepared, std::string_view("IX IX")}) {
    const ScramVerifier ours = hash_password(password, stored.salt, stored.iterations);
    EXPECT_EQ(ours.stored_key, stored.stored_key);
    EXPECT_EQ(ours.server_key, stored.server_key);
  }
}

TEST(Password, TextWithNoNormalFormStaysAsItIs) {
  for (const char* text : {"\u2168\u0007", "\u0627\u2168", "\xff\xfe", "\u00ad", ""})
    EXPECT_EQ(sasl_prepare(text), text);
  EXPECT_EQ(sasl_prepare("a\u00a0\u00aa"), "a a");
  EXPECT_EQ(sasl_prepare("\ufdfa").size(), 33);  // The character that grows most.
}

TEST(Password, EachGetsAnotherSalt) { EXPECT_NE(verifier_for("pencil")->salt, verifier_for("pencil")->salt); }

TEST(Password, AnEmptyOneIsNoneEvenIfHashed) {
  EXPECT_FALSE(verifier_for(""));
  const ScramVerifier empty = hash_password("", "salt", 10);
  EXPECT_FALSE(verifier_for("SCRAM-SHA-256$10:" + to_base64("salt") + "$" + to_base64(empty.stored_key) + ":" +
                            to_base64(empty.server_key)));
}

TEST(Password, BadOnesAreRefusedUnquoted) {
  for (size_t size = std::string_view("SCRAM-SHA-256$4").size(); size < kStored.size(); ++size) {
    EXPECT_EQ(refusal_of(kStored.substr(0, size)), "22023") << size;
  }
  for (const char* count : {"0", "-1", "1000001", "99999999999", "4096x", ""}) {
    EXPECT_EQ(refusal_of(std::string(kStored).replace(kStored.find("4096"), 4, count)), "22023") << count;
  }
  EXPECT_EQ(refusal_of(std::string(kMaxPasswordBytes, 'x')), "accepted");
  EXPECT_EQ(refusal_of(std::string(kMaxPasswordBytes + 1, 'x')), "54000");
}

}  // namespace
}  // namespace freshet::auth
