#pragma once

// Who a session is. It holds roles by id, so that it follows a RENAME and never becomes a later role of the same name.

#include <string>
#include <string_view>

#include "catalog/catalog.h"

namespace freshet {

/// The role that SET ROLE names, and the one that SET SESSION AUTHORIZATION names. Throw 22023 and 42501.
RoleId choose_role(const Catalog& catalog, RoleId session_user, std::string_view name);
RoleId choose_session_user(const Catalog& catalog, RoleId login, std::string_view name);

/// Throws 28000 if the role has been dropped, since a session cannot go on as nobody.
const std::string& name_in_session(const Catalog& catalog, RoleId role);

}  // namespace freshet
