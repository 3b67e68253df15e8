#include "catalog/session_roles.h"

#include <fmt/core.h>

#include "catalog/rights.h"
#include "common/error.h"

namespace freshet {
namespace {

RoleId role_named(const Catalog& catalog, std::string_view name) {
  if (const RolePtr role = catalog.find_role(name)) return role->id;
  throw Error(sqlstate::kInvalidParameterValue, fmt::format("role \"{}\" does not exist", name));
}

}  // namespace

RoleId choose_role(const Catalog& catalog, RoleId session_user, std::string_view name) {
  const RoleId chosen = role_named(catalog, name);
  if (Rights(catalog, session_user).is_member_of(chosen)) return chosen;
  throw Error(sqlstate::kInsufficientPrivilege, fmt::format("permission denied to set role \"{}\"", name));
}

RoleId choose_session_user(const Catalog& catalog, RoleId login, std::string_view name) {
  const RoleId chosen = role_named(catalog, name);
  if (chosen == login || Rights(catalog, login).is_superuser()) return chosen;
  throw Error(sqlstate::kInsufficientPrivilege,
              fmt::format("permission denied to set session authorization \"{}\"", name));
}

const std::string& name_in_session(const Catalog& catalog, RoleId role) {
  if (const RolePtr found = catalog.find_role(role)) return found->name;
  throw Error(sqlstate::kInvalidAuthorizationSpecification, "the role of this session has been dropped")
      .with_hint("Connect again.");
}

}  // namespace freshet
