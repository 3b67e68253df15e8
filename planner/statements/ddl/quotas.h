#pragma once

// Setting the quotas of roles, and closing the ways around them. The engine enforces them.

#include <span>

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// QUOTA (...) in CREATE ROLE or ALTER ROLE. Those that it does not name stay as they are.
void apply_quotas(const Context& context, Role& role, std::span<const ast::Option> options);

/// Throws 53400 if the session is under a quota, which it could leave behind in a role that it makes, joins or gives a
/// password.
void refuse_limited_manager(const Context& context);

/// Makes a relation count against the session's roles, whoever owns it now or later. Superusers pay for nothing.
void charge_to_session(const Context& context, Relation& relation);

/// Before a relation gets another owner. Only a superuser's gift frees those that have paid for it.
void keep_payers(const Context& context, Relation& relation);

}  // namespace freshet::planner
