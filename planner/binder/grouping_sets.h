#pragma once

#include <bitset>
#include <functional>
#include <vector>

#include "parser/ast_query.h"

namespace freshet::planner {

/// The most columns of a result, and the most keys and aggregates of a GROUP BY.
inline constexpr size_t kMaxResultColumns = 1664;

/// Keys of a GROUP BY, by their numbers.
using KeySet = std::bitset<kMaxResultColumns>;

bool has_grouping_sets(const ast::Select& select);

/// The sets that a GROUP BY stands for: one, unless it has ROLLUP, CUBE or GROUPING SETS. `bind` takes each expression.
std::vector<KeySet> expand_grouping_sets(const ast::Select& select,
                                         const std::function<KeySet(const ast::Expr&)>& bind);

}  // namespace freshet::planner
