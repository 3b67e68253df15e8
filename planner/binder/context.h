#pragma once

#include <fmt/core.h>

#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "catalog/catalog.h"
#include "parser/ast_expr.h"
#include "planner/algebra/nodes.h"
#include "planner/binder/definitions.h"
#include "planner/binder/lifted_literals.h"
#include "planner/subqueries/subquery.h"

namespace freshet::planner {

class CommonTables;
class Enclosure;

/// The most joins, subqueries and common tables in a statement.
inline constexpr size_t kMaxSources = 1000;

/// What the query at hand can name besides its own FROM and the catalog. Each leads on to those further out.
struct Surroundings {
  Enclosure* enclosure = nullptr;
  CommonTables* common_tables = nullptr;
};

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

  Surroundings surroundings;
  std::deque<Subquery> subqueries;
  std::unordered_map<std::string, uint32_t> subquery_numbers;  ///< By stored form, so that equal ones are one.
  std::vector<std::pair<uint32_t, Node>> common_rows;  ///< The With id and the plan of each uncorrelated common table.
  size_t sources = 0;

  /// Throws 54001 beyond kMaxSources.
  void count_sources(size_t more, std::optional<size_t> position = std::nullopt);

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
