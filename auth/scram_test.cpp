#include "auth/scram.h"

#include <gtest/gtest.h>

#include "auth/crypto.h"
#include "auth/password.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

// The example of RFC 7677, section 3.
constexpr std::string_view kMechanism = "SCRAM-SHA-256";
constexpr std::string_view kFirst = "n,,n=user,r=rOprNGfwEbeRWgbNEkqO";
constexpr std::string_view kFinal =
    "c=biws,r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0,p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";

ScramExchange exchange_for(std::string_view password, std::string end_point = "") {
  return {hash_password(password, from_base64("W22ZaJ0SNY7soEsUEjb6gQ==").value(), 4096), std::move(end_point),
          "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"};
}

std::string outcome(ScramExchange exchange, std::string_view mechanism, std::string_view first, std::string_view last) {
  try {
    exchange.challenge(mechanism, first);
    return exchange.verify(last) ? "ok" : "wrong";
  } catch (const Error& error) {
    return error.code;
  }
}

TEST(Scram, FollowsTheRfc) {
  ScramExchange exchange = exchange_for("pencil");
  EXPECT_EQ(exchange.challenge(kMechanism, kFirst),
            "r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0,s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");
  EXPECT_EQ(exchange.verify(kFinal), "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
  EXPECT_EQ(outcome(exchange_for("pen"), kMechanism, kFirst, kFinal), "wrong");
}

TEST(Scram, NoCutOrChangedMessagePasses) {
  const ScramExchange fresh = exchange_for("pencil");
  const auto for_each_damage = [](std::string_view message, const auto& check) {
    for (size_t i = 0; i < message.size(); ++i) {
      check(message.substr(0, i));
      for (const char c : {',', '=', '\0', 'y'}) {
        if (message[i] != c) check(std::string(message).replace(i, 1, 1, c));
      }
    }
  };
  for_each_damage(kFirst, [&](std::string_view first) { EXPECT_NE(outcome(fresh, kMechanism, first, kFinal), "ok"); });
  for_each_damage(kFinal, [&](std::string_view last) { EXPECT_NE(outcome(fresh, kMechanism, kFirst, last), "ok"); });
}

TEST(Scram, BindingCannotBeDroppedOrForged) {
  constexpr std::string_view kPlus = "SCRAM-SHA-256-PLUS";
  constexpr std::string_view kBinding = "p=tls-server-end-point,,n=,r=x";
  const ScramExchange bound = exchange_for("pencil", "our certificate");
  EXPECT_EQ(outcome(bound, kMechanism, kFirst, kFinal), "ok");
  EXPECT_EQ(outcome(bound, kMechanism, "y,,n=,r=x", kFinal), "28000");
  EXPECT_EQ(outcome(bound, kMechanism, kBinding, kFinal), "08P01");
  EXPECT_EQ(outcome(bound, kPlus, kFirst, kFinal), "08P01");
  EXPECT_EQ(outcome(bound, kPlus, kBinding, "c=" + to_base64("p=tls-server-end-point,,another one") + ",r=x,p="),
            "28000");
  EXPECT_EQ(outcome(exchange_for("pencil"), kPlus, kBinding, kFinal), "08P01");
}

}  // namespace
}  // namespace freshet::auth
