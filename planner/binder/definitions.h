#pragma once

// SQL functions and views with materialized = false are stored as text, which is bound wherever they are used.
// Beside the text they keep what each name in it meant, so the reader's search path changes nothing.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "catalog/relation.h"
#include "catalog/sql_function.h"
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

  /// That `name` means the relation or function `id`. Ignored inside a stored definition, which has its own list.
  void note_use(const ast::QualifiedName& name, RelationId id);

  const std::vector<BoundName>& bound_names() const { return names_; }

  /// The ids among those, each once.
  std::vector<RelationId> uses() const;

  bool is_expanding() const { return depth_ > 0; }
  bool is_in_view() const { return views_ > 0; }

  /// What a name in the definition that is being expanded stands for: a relation, overloads, or both.
  std::vector<RelationId> meanings_of(const ast::QualifiedName& name) const;

  /// How many of its visible columns the relation had when the definition that is being expanded was made.
  uint32_t columns_seen(const Relation& relation) const;

  /// If set, takes the position of each name and star of the outermost definition, and the same spelled out in full.
  std::map<size_t, std::string>* spellings = nullptr;
  bool wants_spellings() const { return spellings != nullptr && depth_ == 1; }

  /// How many parameters the function has whose body is being bound.
  size_t parameters = 0;

 private:
  friend class Expansion;

  std::vector<BoundName> names_;
  std::span<const BoundName> stored_names_;
  std::map<RelationId, std::shared_ptr<const ast::Statement>> parsed_;
  size_t depth_ = 0;
  size_t views_ = 0;
  size_t expansions_ = 0;
  uintptr_t outermost_frame_ = 0;
};

/// The time during which a stored definition is bound. Its literals are not the statement's, so none is lifted,
/// and it cannot name the statement's columns or common tables.
class Expansion {
 public:
  /// All throw 54001 beyond the limits.
  Expansion(Context& context, const Relation& view);
  Expansion(Context& context, const SqlFunction& function);
  Expansion(Context& context, RelationId id, std::string_view definition, std::span<const BoundName> names);
  Expansion(const Expansion&) = delete;
  Expansion& operator=(const Expansion&) = delete;
  ~Expansion();

  const ast::Statement& statement() const { return *statement_; }

 private:
  Context& context_;
  std::span<const BoundName> outer_names_;
  size_t outer_views_ = 0;
  std::shared_ptr<const ast::Statement> statement_;
  LiftedLiterals outer_literals_;
  Enclosure* outer_enclosure_ = nullptr;
  CommonTables* outer_common_tables_ = nullptr;
};

/// The rows of a NamedQuery that is read at `position`.
Node bind_named_query(Context& context, const Relation& view, size_t position);

}  // namespace freshet::planner
