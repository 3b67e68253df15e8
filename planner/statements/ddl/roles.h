#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Throws unless a role can have the name.
void claim_role_name(const Catalog& catalog, const ast::Identifier& name);

/// "current user" or "session user" if the session is that role; else empty.
std::string_view place_in_session(const Context& context, const Role& role);

}  // namespace freshet::planner
