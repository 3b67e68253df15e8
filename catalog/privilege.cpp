#include "catalog/privilege.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/ascii.h"

namespace freshet {
namespace {

constexpr std::string_view kLetters = "arwdDxtUCTc";
constexpr std::array<std::string_view, kLetters.size()> kKeywords = {"INSERT",   "SELECT",     "UPDATE",  "DELETE",
                                                                     "TRUNCATE", "REFERENCES", "TRIGGER", "USAGE",
                                                                     "CREATE",   "TEMPORARY",  "CONNECT"};

Privileges& privileges_of(std::vector<Grant>& grants, RoleId grantee) {
  const auto found = std::ranges::find(grants, grantee, &Grant::grantee);
  return (found != grants.end() ? *found : grants.emplace_back(Grant{grantee})).privileges;
}

void remove_empty(std::vector<Grant>& grants) {
  std::erase_if(grants, [](const Grant& grant) { return grant.privileges.empty(); });
}

}  // namespace

std::optional<Privilege> find_privilege(std::string_view word) {
  const std::string upper = upper_case(word);
  if (upper == "TEMP") return Privilege::Temporary;
  const auto* found = std::ranges::find(kKeywords, upper);
  if (found == kKeywords.end()) return std::nullopt;
  return static_cast<Privilege>(found - kKeywords.begin());
}

std::string_view keyword_of(Privilege privilege) { return kKeywords[static_cast<size_t>(privilege)]; }

std::string Privileges::letters() const {
  std::string letters;
  for (size_t i = 0; i < kLetters.size(); ++i) {
    if (has(static_cast<Privilege>(i))) letters += kLetters[i];
  }
  return letters;
}

void Permissions::grant(RoleId grantee, Privileges privileges, Privileges all) {
  if (!grants) grants = std::vector{Grant{owner, all}};
  privileges_of(*grants, grantee).add(privileges);
}

void Permissions::revoke(RoleId grantee, Privileges privileges, Privileges all) {
  if (!grants) grants = std::vector{Grant{owner, all}};
  privileges_of(*grants, grantee).remove(privileges);
  remove_empty(*grants);
}

void Permissions::change_owner(RoleId new_owner) {
  const RoleId old_owner = std::exchange(owner, new_owner);
  if (!grants) return;
  Privileges merged;
  for (Grant& grant : *grants) {
    if (grant.grantee == old_owner || grant.grantee == new_owner) merged.add(std::exchange(grant.privileges, {}));
  }
  grants->insert(grants->begin(), {new_owner, merged});
  remove_empty(*grants);
}

}  // namespace freshet
