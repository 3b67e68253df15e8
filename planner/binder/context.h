#pragma once

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "parser/ast_expr.h"
#include "planner/algebra/nodes.h"
#include "planner/binder/definitions.h"
#include "planner/binder/lifted_literals.h"

namespace freshet::planner {

/// What all parts of the binder share while they work on one statement.
struct Context {
  const Catalog& catalog;
  std::string_view text;  ///< Of the statement alone.
  Lifetime lifetime = Lifetime::Once;
  std::string_view time_zone = "UTC";
  LiftedLiterals literals;
  Definitions definitions;
  std::vector<Notice> notices;
  uint32_t next_plan_id = 0;  ///< For With and Recursive nodes.
  std::string_view user = "freshet";

  /// Null if there is none.
  RelationPtr find_relation(const ast::QualifiedName& name) const;

  /// Throws 42P01 if there is none.
  RelationPtr relation(const ast::QualifiedName& name) const;
};

/// As it was written, with its schema if it had one.
std::string full_name(const ast::QualifiedName& name);

template <class... Arguments>
Error error_at(size_t position, sqlstate::Code code, fmt::format_string<Arguments...> format,
               Arguments&&... arguments) {
  return Error(code, fmt::format(format, std::forward<Arguments>(arguments)...)).at(position);
}

/// Gives the position to an Error from `body` that has none.
auto with_position(size_t position, const auto& body) {
  try {
    return body();
  } catch (Error& error) {
    if (!error.position) error.position = position;
    throw;
  }
}

}  // namespace freshet::planner
