#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/binder/context.h"

namespace freshet::planner {

/// One item of FROM, as names see it.
struct Range {
  std::string name;                ///< Empty if it cannot be named.
  RelationPtr relation;            ///< If its columns are those of a relation, in order and hidden ones too.
  std::vector<uint32_t> columns;   ///< The visible ones, as positions in the scope's row.
  std::vector<uint32_t> unlisted;  ///< Those that have a name but are not in `*`, such as tableoid.
  bool needs_qualifier =
      false;              ///< It is in a join with USING, whose own range has the columns for bare names and `*`.
  bool is_value = false;  ///< A function with one column, which the name alone stands for if no column has it.
  std::string schema;     ///< Of a relation with no alias, which may be qualified further.
};

/// The row that the expressions of one query level read, and the names of its parts.
struct Scope {
  Schema row;
  std::vector<Range> ranges;
  std::vector<planned::ColumnOrigin> origins;  ///< For the first columns of the row. The others have none.
  RelationPtr target;  ///< The relation that is being written, if its columns come first in the row.

  /// A scope with one range, whose visible columns come first.
  static Scope of(std::string name, Schema row, size_t visible_columns, RelationPtr relation = nullptr);

  /// The column that `c`, `t.c` or `s.t.c` names.
  uint32_t resolve(std::span<const std::string> names, size_t position) const;

  /// The columns of `*`, `t.*` or `s.t.*`.
  std::vector<uint32_t> expand(std::span<const std::string> qualifier, size_t position) const;

  /// Puts the row and the ranges of `other` after these.
  void append(Scope other);

  bool has_column(std::string_view name) const;
  bool has_range(std::span<const std::string> qualifier) const;

  /// Whether a search for `c`, `t.c` or `s.t.c` ends here, rather than in an enclosing query.
  bool claims(std::span<const std::string> names) const;

  /// The column of a relation that `value` is, if it is no more than that.
  planned::ColumnOrigin origin_of(const Expr& value) const;

  /// The range that a visible column belongs to.
  const Range& range_of(uint32_t column) const;
};

/// Of the visible columns.
std::vector<planned::ColumnOrigin> origins_of(const Relation& relation);

/// Rows, and how to refer to their columns.
struct Source {
  Node rows;
  Scope scope;
};

}  // namespace freshet::planner
