#include "auth/policy.h"

#include <gtest/gtest.h>

#include "auth/password.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

class Policy : public ::testing::Test {
 protected:
  static constexpr RoleId kAnn = Catalog::kFirstUserId;

  Policy() { catalog_.apply({.roles = {{.id = kAnn, .name = "ann", .superuser = true, .login = true}}}); }
  void set_password() { catalog_.apply(set_first_password(catalog_, verifier_for("pencil").value())); }

  Catalog catalog_;
};

TEST_F(Policy, ListeningBeyondLoopbackNeedsAPassword) {
  EXPECT_NO_THROW(check_listening(catalog_, Reach::Loopback));
  EXPECT_THROW(check_listening(catalog_, Reach::Remote), Error);
  set_password();
  EXPECT_NO_THROW(check_listening(catalog_, Reach::Remote));
}

TEST_F(Policy, WithNoPasswordsOnlyLoopbackGetsIn) {
  for (const auto& [name, role] : {std::pair{"freshet", kFirstRole}, {"ann", kAnn}, {"stranger", kFirstRole}}) {
    const Demand local = demand_for(catalog_, name, Reach::Loopback);
    EXPECT_FALSE(local.verifier);
    EXPECT_EQ(local.role->id, role);
    const Demand remote = demand_for(catalog_, name, Reach::Remote);
    EXPECT_TRUE(remote.verifier);
    EXPECT_EQ(remote.role, nullptr);
  }
}

TEST_F(Policy, OnePasswordClosesAllRolesThatHaveNone) {
  set_password();
  for (const Reach reach : {Reach::Loopback, Reach::Remote}) {
    const Demand known = demand_for(catalog_, "freshet", reach);
    EXPECT_EQ(known.verifier.value().stored_key, catalog_.find_role(kFirstRole)->password->stored_key);
    for (const char* name : {"ann", "stranger"}) {
      const Demand decoy = demand_for(catalog_, name, reach);
      EXPECT_EQ(decoy.role, nullptr);
      EXPECT_EQ(decoy.verifier.value().salt.size(), known.verifier->salt.size());
      EXPECT_EQ(decoy.verifier->iterations, known.verifier->iterations);
    }
  }
}

TEST_F(Policy, ADecoysSaltIsSteadyAndCannotBeWorkedOut) {
  const auto salt = [&](const char* name) { return demand_for(catalog_, name, Reach::Remote).verifier.value().salt; };
  set_password();
  const std::string first = salt("stranger");
  EXPECT_NE(salt("other"), first);
  set_password();
  EXPECT_EQ(salt("stranger"), first);
  catalog_ = {};
  set_password();
  EXPECT_NE(salt("stranger"), first);
}

}  // namespace
}  // namespace freshet::auth
