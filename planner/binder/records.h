#pragma once

// A record is no value here. Where a subquery in FROM selects one, as in `SELECT jsonb_each(j) AS pair`, it has a
// column for each field, whose name joins the record's and the field's by a byte that no identifier has. `(pair).key`
// is then a plain reference to that column.

#include <string>
#include <string_view>

#include "common/error.h"
#include "parser/ast_query.h"

namespace freshet::planner {

/// Whether a query's result may have the columns of a record.
enum class Records : uint8_t { Refused, Allowed };

/// A list of column names would miscount them.
inline Records records_under(const ast::Alias* alias) {
  return alias == nullptr || alias->columns.empty() ? Records::Allowed : Records::Refused;
}

inline std::string field_prefix(std::string_view record) { return std::string(record) + '\0'; }
inline bool is_record_field(std::string_view column) { return column.find('\0') != std::string_view::npos; }

inline Error record_as_value(size_t position) {
  return unsupported("a record as a value", "Select a field, as in (record).name, or call the function in FROM.")
      .at(position);
}

}  // namespace freshet::planner
