#pragma once

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// Those of a relation that SQL also has for its columns.
inline constexpr Privileges kColumnPrivileges{Privilege::Insert, Privilege::Select, Privilege::Update,
                                              Privilege::References};

/// A text[] of items such as "reader=r/owner", as PostgreSQL prints an aclitem[]. NULL if nothing was ever granted.
Value acl_value(const Viewer& viewer, const Permissions& permissions);

}  // namespace freshet::introspection
