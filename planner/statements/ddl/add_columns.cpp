#include "planner/statements/ddl/ddl.h"

namespace freshet::planner {

planned::ChangeCatalog plan_action(Context& /*context*/, const ast::AddColumns& /*syntax*/) {
  throw unsupported("ALTER ... ADD COLUMN", "Drop the object and create it again.");
}

}  // namespace freshet::planner
