#pragma once

#include <optional>

#include "plan/node.h"

namespace freshet {

/// A filter's demand that a column of integers or of text equal a constant. A row with another value there neither
/// passes the filter nor makes it fail, so it need not be shown to it.
struct Guard {
  uint32_t column = 0;       ///< Of the relation.
  uint64_t key = 0;          ///< Of the constant.
  bool takes_nulls = false;  ///< A row with NULL there goes on to conditions that can fail.
};

/// The first that the condition has, which reads the scan's rows.
std::optional<Guard> find_guard(const plan::Expr& condition, const plan::Scan& scan);

/// For each row that is not NULL, a number that equal values share.
const uint64_t* guard_keys(const Column& column, size_t rows, Arena& arena);

}  // namespace freshet
