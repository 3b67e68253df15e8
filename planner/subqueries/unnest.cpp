#include "planner/subqueries/unnest.h"

namespace freshet::planner {

Node unnest(Context& /*context*/, Node root) { return root; }

}  // namespace freshet::planner
