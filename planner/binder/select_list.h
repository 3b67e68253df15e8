#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parser/ast_query.h"
#include "planner/binder/records.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// The columns that a SELECT computes: those of its result, then those that only its ORDER BY needs.
struct SelectList {
  std::vector<Typed> columns;
  std::vector<std::string> names;  ///< Of the result's columns.

  /// The column that an item of `clause`, which is ORDER BY or GROUP BY, stands for by its number or its bare name.
  std::optional<size_t> find(const ast::Expr& item, std::string_view clause) const;

  std::vector<planned::ColumnOrigin> origins(const Scope& scope) const;

  /// The position of `value`, which is added unless it is there.
  size_t include(Typed value);
};

/// Expands stars, and gives literals of unknown type the `wanted` type or else text.
SelectList bind_select_list(Context& context, ExpressionBinder& binder, std::span<const ast::SelectItem> items,
                            std::span<const TypeId> wanted, Records records = Records::Refused);

/// The name, if `syntax` is a column with no qualifier.
const std::string* bare_name(const ast::Expr& syntax);

}  // namespace freshet::planner
