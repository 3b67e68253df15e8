#pragma once

#include <optional>
#include <span>
#include <vector>

#include "parser/ast_query.h"
#include "planner/binder/records.h"
#include "planner/binder/scope.h"

namespace freshet::planner {

/// A query before its ORDER BY and LIMIT are applied, which a view does not do. A limit that a Sort cannot
/// apply, as none in a view can, is in `rows` already.
struct BoundQuery {
  Node rows;                      ///< The result's columns, then any that only ORDER BY needs.
  std::vector<size_t> positions;  ///< Where each of the result's columns is written.
  plan::Sort sort;
  std::vector<planned::ColumnOrigin> origins;  ///< Of the result's columns. Empty for a set operation.

  size_t visible_columns() const { return positions.size(); }

  /// The result's columns alone: sorted and cut, unless they go into a view.
  Node finish(const Context& context) &&;
};

/// Result columns that are literals of unknown type take the `wanted` types, or else text.
BoundQuery bind_query(Context& context, const ast::Query& query, std::span<const TypeId> wanted = {},
                      Records records = Records::Refused);

/// Everything of a SELECT that follows WHERE, over the rows that passed it.
BoundQuery bind_select(Context& context, Source source, const ast::Select& select,
                       std::span<const ast::SortKey> order_by, std::span<const TypeId> wanted, Records records);

/// Throws unless all rows are equally long.
void check_row_lengths(const ast::Values& syntax);

/// Binds the LIMIT and OFFSET of `query`, which may not read `scope`. `bound` must have its order.
void bind_limits(Context& context, const Scope& scope, const ast::Query& query, BoundQuery& bound);

}  // namespace freshet::planner
