#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/rights.h"
#include "executor/snapshot.h"
#include "planner/search_path.h"

namespace freshet {
class SessionState;
}

namespace freshet::introspection {

/// A row of pg_class: a relation, or an index of one. A primary key counts as an index.
struct Class {
  enum class Kind : uint8_t { Relation, Index, UniqueIndex, UniqueConstraint, PrimaryKey };

  uint32_t oid = 0;
  Kind kind = Kind::Relation;
  const Relation* relation = nullptr;
  std::string_view name;
  std::string_view comment;
  std::span<const uint32_t> key;  ///< The columns of an index.

  bool is_index() const { return kind != Kind::Relation; }
  bool is_unique() const { return kind >= Kind::UniqueIndex; }
  bool is_constraint() const { return kind >= Kind::UniqueConstraint; }

  /// PostgreSQL's letter: r, v, m or i.
  char relkind() const;

  size_t width() const { return is_index() ? key.size() : relation->visible_columns; }
  const Field& column(size_t index) const { return relation->columns[is_index() ? key[index] : index]; }
};

/// The session whose statement is running on this thread. Throws 0A000 if there is none.
SessionState& current_session();

/// The database as it is now. Like PostgreSQL's, system functions read this rather than their statement's moment.
SnapshotPtr latest_snapshot();

/// A catalog as one session may see it. System relations and functions reach objects only through here, so what
/// `Rights::may_see` hides from a role does not exist for any of them.
class Viewer {
 public:
  /// For the current session. The last one made on a thread is kept, since a function asks again for each row.
  static std::shared_ptr<const Viewer> of(const std::shared_ptr<const Catalog>& catalog);
  static std::shared_ptr<const Viewer> latest() { return of(latest_snapshot()->catalog); }

  Viewer(std::shared_ptr<const Catalog> catalog, std::shared_ptr<const SessionFacts> facts);

  const Catalog& catalog() const { return *catalog_; }
  const Rights& rights() const { return rights_; }
  const SearchPath& path() const { return path_; }
  const std::string& database() const { return facts_->database; }

  /// Each list is by oid.
  std::span<const Class> classes() const { return classes_; }
  std::span<const Class> relations() const { return relations_; }
  std::span<const Namespace* const> schemas() const { return schemas_; }
  std::span<const SqlFunction* const> functions() const { return functions_; }

  /// Null if there is none.
  const Class* find_class(uint32_t oid) const;
  const Class* find_class(std::string_view schema_name, std::string_view name) const;
  const Namespace* find_schema(uint32_t oid) const;
  const SqlFunction* find_function(uint32_t oid) const;

  /// What a name with no schema means.
  const Class* search_class(std::string_view name) const;

  /// Quoted, and with its schema unless the search path leads to it.
  std::string name_of(const Class& object) const;

  uint32_t schema_oid(std::string_view name) const { return catalog_->find_schema(name)->id; }
  const std::string& role_name(RoleId role) const { return catalog_->find_role(role)->name; }

  /// Whether the role may learn a relation's query, its size, and anything else that comes from its rows.
  bool may_inspect(const Relation& relation) const;

 private:
  void add_classes(const Relation& relation);

  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const SessionFacts> facts_;
  Rights rights_;
  SearchPath path_;
  std::vector<Class> classes_;
  std::vector<Class> relations_;
  std::vector<const Namespace*> schemas_;
  std::vector<const SqlFunction*> functions_;
};

/// Both parts quoted as needed.
std::string qualified_name(std::string_view schema_name, std::string_view name);

}  // namespace freshet::introspection
