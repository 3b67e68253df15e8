#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace freshet::planner {

using Texts = std::vector<std::string>;

/// What one operator says of itself.
struct Description {
  std::string title;
  Texts columns;  ///< What each output column is, over the labels of its inputs' columns.
  Texts details;  ///< More lines.
};

/// column1, column2 and so on.
Texts numbered_columns(size_t count);

/// `input` labels the columns of all inputs in turn, or for a Reference those of the rows that it reads.
Description describe(const plan::Node& node, const Texts& input, const Catalog& catalog);

/// What the operator keeps, and what bounds that. Empty if it keeps nothing.
std::string state_text(const plan::Node& node, const Texts& input, const Catalog& catalog, bool maintained);

}  // namespace freshet::planner
