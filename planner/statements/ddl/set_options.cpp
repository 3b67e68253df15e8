#include "planner/statements/ddl/ddl.h"

namespace freshet::planner {

planned::ChangeCatalog plan_action(Context& /*context*/, const ast::SetOptions& /*syntax*/) {
  throw unsupported("ALTER ... SET (options)", "Drop the object and create it again.");
}

}  // namespace freshet::planner
