#pragma once

// Small arrangements of plan nodes that the binding of queries needs again and again.

#include <optional>
#include <span>
#include <vector>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// One row with no columns.
Node unit_row();
bool is_unit_row(const Node& rows);

/// Whether the node aggregates all of its input into one row.
bool is_total(const Node& rows);

/// `count` numbers from `first` on.
std::vector<uint32_t> positions_from(size_t first, size_t count);

/// `count` columns from `first` on.
std::vector<Expr> column_run(const Schema& schema, size_t first, size_t count);

/// The columns of `right` as a join with `left` sees them.
std::vector<Expr> columns_after(const Schema& left, const Schema& right);

Node first_columns(Node rows, size_t count);
Node append_columns(Node rows, std::vector<Expr> columns);

/// Moves `count` columns, from `first` on, behind all others.
Node move_to_end(Node rows, size_t first, size_t count);

Node distinct(Node rows);

/// count(*), or count of a column.
plan::AggregateCall count_call(std::optional<uint32_t> column = std::nullopt);

Expr equal(Expr left, Expr right);
Expr coalesce(Expr value, Expr fallback);

/// `value` where `condition` is true, and elsewhere NULL with no evaluation of it.
Expr only_if(Expr condition, Expr value);

/// The rows of each partition that ORDER BY, LIMIT and OFFSET choose, in no order.
Node limit_rows(Node rows, std::vector<uint32_t> partition, const plan::Sort& sort, bool with_ties);

/// The most rows that a Sort or a TopN gives, if it is plain to see.
std::optional<int64_t> constant_limit(const Node& rows);

/// Gives new ids to the With and Recursive nodes of a copied plan.
void renew_ids(Node& rows, uint32_t& next_id);

}  // namespace freshet::planner
