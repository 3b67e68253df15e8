#pragma once

// Members here are stored by position: add at the end.

#include <optional>
#include <string>
#include <vector>

#include "catalog/privilege.h"

namespace freshet {

/// What SCRAM-SHA-256 keeps in place of a password (RFC 5802). The strings are raw bytes. No relation shows them.
struct ScramVerifier {
  uint32_t iterations = 0;
  std::string salt;
  std::string stored_key;
  std::string server_key;

  void fields(auto& archive) { archive(iterations, salt, stored_key, server_key); }
};

/// What a role may use. None is no limit.
struct Quotas {
  std::optional<int64_t> views;
  std::optional<int64_t> state_bytes;
  std::optional<int64_t> ingest_rate;  ///< Rows a second.

  bool any() const { return views || state_bytes || ingest_rate; }
  void fields(auto& archive) { archive(views, state_bytes, ingest_rate); }
};

/// A user, a group, or both.
struct Role {
  RoleId id = 0;
  std::string name;
  bool superuser = false;
  bool login = false;
  bool inherit = true;  ///< Has the privileges of the roles that it is a member of, with no SET ROLE.
  bool create_role = false;
  bool create_database = false;  ///< Kept for tools that set it. There is one database.
  int32_t connection_limit = -1;
  std::optional<ScramVerifier> password;
  std::vector<RoleId> member_of;  ///< Directly. Memberships form no cycle.
  std::string comment;
  Quotas quotas;

  void fields(auto& archive) {
    archive(id, name, superuser, login, inherit, create_role, create_database, connection_limit, password, member_of,
            comment, quotas);
  }
};

}  // namespace freshet
