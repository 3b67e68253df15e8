#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "catalog/role.h"

namespace freshet::http {

/// Random strings that stand in for passwords, so that a browser need not keep one. Safe on any thread.
class Tokens {
 public:
  static constexpr std::chrono::seconds kLifetime = std::chrono::hours(12);
  static constexpr size_t kMaxPerRole = 100;  ///< One more ends the role's oldest.

  struct Holder {
    std::string user;
    std::string stored_key;  ///< Of the password that was given, so that a new password voids the token.
    std::chrono::steady_clock::time_point expiry;
  };

  /// The role has a password.
  std::string issue(const Role& role);

  std::optional<Holder> find(std::string_view token) const;
  void revoke(std::string_view token);

 private:
  // A token is kept only as its digest, so the time of a search tells nothing of it.
  mutable std::mutex mutex_;
  std::map<std::string, Holder> holders_;
  std::map<RoleId, std::deque<std::string>> issued_;  // Oldest first.
};

}  // namespace freshet::http
