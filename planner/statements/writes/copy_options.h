#pragma once

#include "common/copy_format.h"
#include "common/type.h"
#include "parser/ast.h"

namespace freshet::planner {

/// Checks the options of a COPY of `fields` against one another, and fills in the defaults.
CopyFormat bind_copy_options(const ast::Copy& syntax, const Schema& fields);

}  // namespace freshet::planner
