#pragma once

// Members and enumerators here are stored by position: add at the end.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// From the same sequence as the ids of relations.
using RoleId = uint32_t;

/// As a grantee, every role.
inline constexpr RoleId kPublicRole = 0;

/// The superuser that every database starts with. It owns what is built in.
inline constexpr RoleId kFirstRole = 10;

/// In the order in which PostgreSQL prints them. References, Trigger and Temporary are kept, and guard nothing.
enum class Privilege : uint8_t {
  Insert,
  Select,
  Update,
  Delete,
  Truncate,
  References,
  Trigger,
  Usage,
  Create,
  Temporary,
  Connect,
};

/// By its keyword, in either case.
std::optional<Privilege> find_privilege(std::string_view word);
std::string_view keyword_of(Privilege privilege);

class Privileges {
 public:
  constexpr Privileges() = default;
  constexpr Privileges(std::initializer_list<Privilege> list) {
    for (const Privilege privilege : list) bits_ |= 1U << static_cast<unsigned>(privilege);
  }

  bool has(Privilege privilege) const { return (bits_ & Privileges{privilege}.bits_) != 0; }
  bool empty() const { return bits_ == 0; }
  void add(Privileges others) { bits_ |= others.bits_; }
  void remove(Privileges others) { bits_ &= ~others.bits_; }

  /// As in PostgreSQL's aclitem, such as "arw".
  std::string letters() const;

  bool operator==(const Privileges&) const = default;
  void fields(auto& archive) { archive(bits_); }

 private:
  uint32_t bits_ = 0;
};

/// All that apply to each kind of object.
inline constexpr Privileges kRelationPrivileges{Privilege::Insert, Privilege::Select,   Privilege::Update,
                                                Privilege::Delete, Privilege::Truncate, Privilege::References,
                                                Privilege::Trigger};
inline constexpr Privileges kSchemaPrivileges{Privilege::Usage, Privilege::Create};
inline constexpr Privileges kDatabasePrivileges{Privilege::Create, Privilege::Temporary, Privilege::Connect};

/// There are no grant options, so the grantor is always the owner.
struct Grant {
  RoleId grantee = kPublicRole;
  Privileges privileges;

  bool operator==(const Grant&) const = default;
  void fields(auto& archive) { archive(grantee, privileges); }
};

/// Whose an object is, and who may use it.
struct Permissions {
  RoleId owner = kFirstRole;

  /// None until the first GRANT or REVOKE, which means that the owner has every privilege and nobody else has any.
  /// After that the owner's are listed too. There is one item for each grantee.
  std::optional<std::vector<Grant>> grants;

  /// `all` are the privileges that apply to the object.
  void grant(RoleId grantee, Privileges privileges, Privileges all);
  void revoke(RoleId grantee, Privileges privileges, Privileges all);

  /// The old owner's privileges go to the new one.
  void change_owner(RoleId new_owner);

  void fields(auto& archive) { archive(owner, grants); }
};

}  // namespace freshet
