#pragma once

#include "planner/binder/context.h"

namespace freshet::planner {

/// Throws if the name is reserved or taken. With `if_not_exists`, a taken one gives a notice and false.
bool claim_schema_name(Context& context, const ast::Identifier& name, bool if_not_exists);

}  // namespace freshet::planner
