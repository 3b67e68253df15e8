#pragma once

// How event time passes through expressions.

#include <optional>
#include <vector>

#include "plan/node.h"
#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// The least value that `expr` can have in a change still to come, given the frontiers of its input.
std::optional<Expr> bound_of(const Expr& expr, const std::vector<plan::Frontier>& input);

/// The frontier's bound for a column, if it has one.
std::optional<Expr> bound_of(uint32_t column, const std::vector<plan::Frontier>& frontiers);

/// The bound for changes that may come under either of two.
std::optional<Expr> lesser_bound(std::optional<Expr> one, std::optional<Expr> other);

/// Whether `expr` adds a fixed number of microseconds to its first argument, and so keeps distinct times distinct.
bool is_time_shift(const Expr& expr);

enum class Grain : uint8_t { Finest, Coarsest };

/// The frontier that moves in the smallest or the largest steps, among those on the first `column_count` columns that
/// are never NULL. Any of them would be correct; the finest completes a row soonest.
std::optional<plan::Frontier> choose_frontier(const plan::Node& node, size_t column_count, Grain grain);

}  // namespace freshet::planner
