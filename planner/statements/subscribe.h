#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"
#include "planner/subscribe.h"

namespace freshet::planner {

planned::Subscribe plan_action(Context& context, const ast::Subscribe& syntax);

/// COPY (SUBSCRIBE ...) TO STDOUT.
planned::Subscribe plan_copy_subscription(Context& context, const ast::Copy& syntax);

}  // namespace freshet::planner
