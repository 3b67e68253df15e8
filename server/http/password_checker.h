#pragma once

#include <map>
#include <mutex>
#include <string>

#include "auth/crypto.h"
#include "auth/policy.h"

namespace freshet::http {

/// Checks plain passwords against SCRAM verifiers. A key derivation takes milliseconds, and every request brings a
/// password, so it remembers a keyed hash of each role's last right one. Safe on any thread.
class PasswordChecker {
 public:
  /// The demand has a verifier. A wrong password always costs a derivation, so the time tells nothing of the role.
  bool meets(const auth::Demand& demand, std::string_view password);

 private:
  const std::string secret_ = auth::random_bytes(auth::kDigestBytes);
  std::mutex mutex_;
  std::map<RoleId, std::string> proven_;  // Each covers the verifier too, so that a new password voids it.
};

}  // namespace freshet::http
