#pragma once

// Roles and privileges as written.

#include "parser/ast_expr.h"
#include "parser/ast_option.h"

namespace freshet::ast {

/// Where a statement refers to a role. CURRENT_ROLE is CurrentUser.
struct RoleName {
  enum class Kind : uint8_t { Named, Public, CurrentUser, SessionUser };

  Kind kind = Kind::Named;
  std::string name;  ///< Of Named; else the word in lower case.
  size_t position = 0;
};

/// Each is none if left out. The parser rejects an option that is given twice.
struct RoleOptions {
  struct Password {
    std::optional<std::string> secret;  ///< None for PASSWORD NULL. It must reach no log and no message.
    size_t position = 0;
  };

  std::optional<bool> superuser;
  std::optional<bool> login;
  std::optional<bool> inherit;
  std::optional<bool> create_role;
  std::optional<bool> create_database;
  std::optional<int32_t> connection_limit;  ///< -1 for no limit.
  std::optional<Password> password;
  std::optional<std::vector<Option>> quotas;  ///< QUOTA (name = value, ...)
};

/// CREATE ROLE, or CREATE USER, which is given LOGIN unless it says NOLOGIN.
struct CreateRole {
  Identifier name;
  RoleOptions options;
  std::vector<RoleName> member_of;  ///< IN ROLE
  std::vector<RoleName> members;    ///< ROLE
};

struct AlterRole {
  RoleName role;
  RoleOptions options;
};

struct DropRole {
  std::vector<Identifier> names;
  bool if_exists = false;
};

/// GRANT or REVOKE of privileges. The parser refuses grant options and privileges on columns.
struct GrantPrivileges {
  enum class Target : uint8_t { Relations, RelationsInSchemas, Schemas, Databases };

  bool revoke = false;
  std::vector<Identifier> privileges;  ///< Any words, such as "select" and "usage". Empty for ALL.
  Target target = Target::Relations;
  std::vector<QualifiedName> objects;  ///< Only Relations have a schema.
  std::vector<RoleName> grantees;
};

/// GRANT or REVOKE of membership. The parser refuses admin options.
struct GrantRoles {
  bool revoke = false;
  std::vector<Identifier> roles;
  std::vector<RoleName> members;
};

}  // namespace freshet::ast
