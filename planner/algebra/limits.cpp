#include "planner/algebra/limits.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace freshet::planner {
namespace {

void check_limit(size_t count, size_t limit, std::string_view what) {
  if (count <= limit) return;
  throw Error(sqlstate::kStatementTooComplex, "query is too complex")
      .with_detail(fmt::format("Its plan would have more than {} {}.", limit, what))
      .with_hint("Make a part of it a view of its own.");
}

}  // namespace

void check_plan_size(const plan::Node& root) {
  size_t operators = 0;
  size_t columns = 0;
  std::vector<std::pair<const plan::Node*, size_t>> pending = {{&root, 1}};
  while (!pending.empty()) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    check_limit(depth, kMaxPlanDepth, "levels of operators");
    check_limit(++operators, kMaxPlanOperators, "operators");
    check_limit(columns += node->schema.size(), kMaxPlanColumns, "columns in all its operators");
    for (const plan::Node& input : node->inputs) pending.emplace_back(&input, depth + 1);
  }
}

}  // namespace freshet::planner
