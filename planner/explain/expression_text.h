#pragma once

#include <span>
#include <string>

#include "catalog/catalog.h"

namespace freshet::planner {

/// An expression in something close to SQL. `columns` are the texts of the input's columns.
std::string expression_text(const plan::Expr& expr, std::span<const std::string> columns, const Catalog& catalog);

/// In double quotes, unless it is a plain lower-case word.
std::string name_text(std::string_view name);

/// Whether a column's label is `name`, perhaps after that of its relation.
bool is_called(std::string_view label, std::string_view name);

/// The texts of `items`, with `separator` between them.
std::string join(const auto& items, std::string_view separator, const auto& text_of) {
  std::string result;
  bool first = true;
  for (const auto& item : items) {
    if (!first) result += separator;
    result += text_of(item);
    first = false;
  }
  return result;
}

}  // namespace freshet::planner
