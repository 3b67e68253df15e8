#pragma once

// SQL functions and views with materialized = false are stored as text, which is bound wherever they are used.

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "catalog/relation.h"
#include "planner/binder/lifted_literals.h"

namespace freshet::ast {
struct Statement;
}

namespace freshet::planner {

class CommonTables;
class Enclosure;
struct Context;

/// What one statement has used of the catalog.
class Definitions {
 public:
  static constexpr size_t kMaxDepth = 50;
  static constexpr size_t kMaxExpansions = 5000;

  /// Ignored inside a stored definition, which has its own list.
  void note_use(RelationId id) {
    if (depth_ == 0) uses_.insert(id);
  }
  std::vector<RelationId> uses() const { return {uses_.begin(), uses_.end()}; }

  /// How many parameters the function has whose body is being bound.
  size_t parameters = 0;

 private:
  friend class Expansion;

  std::set<RelationId> uses_;
  std::map<RelationId, std::shared_ptr<const ast::Statement>> parsed_;
  size_t depth_ = 0;
  size_t expansions_ = 0;
  uintptr_t outermost_frame_ = 0;
};

/// The time during which a stored definition is bound. Its literals are not the statement's, so none is lifted,
/// and it cannot name the statement's columns or common tables.
class Expansion {
 public:
  /// Throws 54001 beyond the limits.
  Expansion(Context& context, RelationId id, std::string_view definition);
  Expansion(const Expansion&) = delete;
  Expansion& operator=(const Expansion&) = delete;
  ~Expansion();

  const ast::Statement& statement() const { return *statement_; }

 private:
  Context& context_;
  std::shared_ptr<const ast::Statement> statement_;
  LiftedLiterals outer_literals_;
  Enclosure* outer_enclosure_ = nullptr;
  CommonTables* outer_common_tables_ = nullptr;
};

/// The rows of a NamedQuery that is read at `position`.
Node bind_named_query(Context& context, const Relation& view, size_t position);

}  // namespace freshet::planner
