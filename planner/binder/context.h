#pragma once

#include <fmt/core.h>

#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/rights.h"
#include "parser/ast_expr.h"
#include "planner/algebra/nodes.h"
#include "planner/binder/definitions.h"
#include "planner/binder/lifted_literals.h"
#include "planner/binder/placeholders.h"
#include "planner/search_path.h"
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
  const SessionFacts& session;
  Rights rights{catalog, session.user};
  SearchPath path{catalog, session};
  Lifetime lifetime = Lifetime::Once;
  bool binds_stored_expression = false;  ///< A DEFAULT, a generated column or a CHECK.
  LiftedLiterals literals;
  Placeholders placeholders;
  Definitions definitions;
  std::vector<Notice> notices;
  std::vector<planned::Access> accesses;
  std::vector<planned::ColumnOrigin> origins;  ///< Of the statement's result.
  uint32_t next_plan_id = 0;                   ///< For With and Recursive nodes.

  Surroundings surroundings;
  std::deque<Subquery> subqueries;
  std::unordered_map<std::string, uint32_t> subquery_numbers;  ///< By stored form, so that equal ones are one.
  std::vector<std::pair<uint32_t, Node>> common_rows;  ///< The With id and the plan of each uncorrelated common table.
  size_t sources = 0;

  /// Throws 54001 beyond kMaxSources.
  void count_sources(size_t more, std::optional<size_t> position = std::nullopt);

  /// Records that the statement needs a privilege. What a view reads needs none.
  void note_access(const Relation& relation, planned::Access::Kind kind);

  /// The schema that is written, or else the search path. Throws 42501 if the role may not use the former.
  std::span<const std::string> schemas_for(const ast::QualifiedName& name) const;

  /// The overloads that no earlier schema hides.
  std::vector<SqlFunctionPtr> find_functions(const ast::QualifiedName& name) const;

  /// The relation that has an index or a primary key of that name, or null.
  RelationPtr find_indexed(const ast::QualifiedName& name) const;

  /// Null if there is none.
  RelationPtr find_relation(const ast::QualifiedName& name) const;

  /// Throws 42P01 if there is none.
  RelationPtr relation(const ast::QualifiedName& name) const;
  RelationPtr relation_or_sink(const ast::QualifiedName& name) const;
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
