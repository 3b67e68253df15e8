#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Throws 42883 if there is none.
SqlFunctionPtr function_named(const Context& context, const ast::DropFunction::Signature& syntax);

/// Throws unless a function can have that name and those parameters in the schema. Gives the one that has them, if
/// `may_replace` lets that pass.
SqlFunctionPtr claim_signature(const Catalog& catalog, const SqlFunction& function, bool may_replace, size_t position);

}  // namespace freshet::planner
