#include "engine/introspection/acl.h"

#include <algorithm>
#include <cctype>

#include "engine/introspection/listing.h"
#include "functions/text/quoting.h"

namespace freshet::introspection {
namespace {

/// Unlike SQL, an item needs no quotes for capitals or keywords.
std::string role_text(const Viewer& viewer, RoleId role) {
  if (role == kPublicRole) return {};
  const std::string& name = viewer.role_name(role);
  const bool plain = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return plain ? name : functions::quote_identifier(name);
}

}  // namespace

Value acl_value(const Viewer& viewer, const Permissions& permissions) {
  if (!permissions.grants) return {};
  std::vector<std::string> items;
  for (const Grant& grant : *permissions.grants) {
    items.push_back(role_text(viewer, grant.grantee) + "=" + grant.privileges.letters() + "/" +
                    role_text(viewer, permissions.owner));
  }
  return array_value(array_of(TypeId::Text), items);
}

}  // namespace freshet::introspection
