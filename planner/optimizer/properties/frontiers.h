#pragma once

// How event time passes through expressions.

#include <optional>
#include <vector>

#include "plan/node.h"
#include "planner/algebra/expressions.h"

namespace freshet::planner {

using Frontiers = std::vector<plan::Frontier>;

/// A Watermark leaf.
Expr watermark_of(RelationId id, TypeId type);

/// Does nothing if there is no bound, or the column has one already.
void add_frontier(Frontiers& frontiers, uint32_t column, std::optional<Expr> bound);

/// Outside UTC clocks skip and repeat, so a conversion or a step of whole days may go backwards.
bool follows_clock_changes(const Expr& call);

/// The least value that `expr` can have in a change still to come, given the frontiers of its input.
std::optional<Expr> bound_of(const Expr& expr, const std::vector<plan::Frontier>& input);

/// The frontier's bound for a column, if it has one.
std::optional<Expr> bound_of(uint32_t column, const std::vector<plan::Frontier>& frontiers);

/// The bound for changes that may come under either of two.
std::optional<Expr> lesser_bound(std::optional<Expr> one, std::optional<Expr> other);

/// Whether `expr` adds a fixed number of microseconds to its first argument, and so keeps distinct times distinct.
bool is_time_shift(const Expr& expr);

enum class Grain : uint8_t { Finest, Coarsest };

/// The frontier that moves in the smallest or the largest steps, among those on `columns` that are never NULL.
/// Any of them would be correct; the finest completes a row soonest.
std::optional<plan::Frontier> choose_frontier(const plan::Node& node, const std::vector<uint32_t>& columns,
                                              Grain grain);

/// The frontier of a column that is never NULL.
std::optional<plan::Frontier> frontier_on(const plan::Node& node, uint32_t column);

}  // namespace freshet::planner
