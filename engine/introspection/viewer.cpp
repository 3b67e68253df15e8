#include "engine/introspection/viewer.h"

#include <algorithm>
#include <set>

#include "engine/engine.h"
#include "engine/introspection/listing.h"
#include "engine/sessions/session_state.h"
#include "functions/text/quoting.h"

namespace freshet::introspection {
namespace {

template <class T>
const T* find_by_id(const std::vector<const T*>& objects, uint32_t id) {
  const auto found = std::ranges::lower_bound(objects, id, {}, &T::id);
  return found != objects.end() && (*found)->id == id ? *found : nullptr;
}

}  // namespace

char Class::relkind() const {
  if (is_index()) return 'i';
  switch (relation->kind) {
    case RelationKind::Stream:
    case RelationKind::Table:
      return 'r';
    case RelationKind::MaterializedView:
      return 'm';
    case RelationKind::System:
      return oid < kFirstSystemView ? 'r' : 'v';
    case RelationKind::View:
    case RelationKind::NamedQuery:
    case RelationKind::Sink:
      break;
  }
  return 'v';
}

SessionState& current_session() {
  SessionState* session = SessionState::current();
  if (session == nullptr) throw unsupported("a system function outside a session", "Call it in a statement.");
  return *session;
}

SnapshotPtr latest_snapshot() { return current_session().engine.coordinator.snapshot(); }

std::shared_ptr<const Viewer> Viewer::of(const std::shared_ptr<const Catalog>& catalog) {
  thread_local std::shared_ptr<const Viewer> last;
  const std::shared_ptr<const SessionFacts>& facts = current_session().facts(*catalog);
  if (!last || last->catalog_ != catalog || last->facts_ != facts) last = std::make_shared<Viewer>(catalog, facts);
  return last;
}

Viewer::Viewer(std::shared_ptr<const Catalog> catalog, std::shared_ptr<const SessionFacts> facts)
    : catalog_(std::move(catalog)),
      facts_(std::move(facts)),
      rights_(*catalog_, facts_->user),
      path_(*catalog_, *facts_) {
  std::set<std::string_view> inhabited;  // A role sees what it owns, and so the schema of that, wherever it lies.
  for (const auto& [id, relation] : catalog_->relations()) {
    if (relation->versions_of || relation->sink || !rights_.may_see(*relation)) continue;
    add_classes(*relation);
    inhabited.insert(relation->schema_name);
  }
  std::ranges::sort(classes_, {}, &Class::oid);
  for (const auto& [id, function] : catalog_->functions()) {
    if (!rights_.may_see(*function)) continue;
    functions_.push_back(function.get());
    inhabited.insert(function->schema_name);
  }
  for (const auto& [id, schema] : catalog_->schemas()) {
    const Permissions& permissions = schema->permissions;
    if (rights_.owns(permissions) || rights_.has(Privilege::Usage, permissions) ||
        rights_.has(Privilege::Create, permissions) || inhabited.contains(schema->name)) {
      schemas_.push_back(schema.get());
    }
  }
}

void Viewer::add_classes(const Relation& relation) {
  using enum Class::Kind;
  classes_.push_back({relation.id, Relation, &relation, relation.name, relation.comment});
  relations_.push_back(classes_.back());
  if (!relation.key_name.empty()) {
    classes_.push_back({relation.key_id, PrimaryKey, &relation, relation.key_name, relation.key_comment, relation.key});
  }
  for (const auto& index : relation.indexes) {
    const Class::Kind kind = index.constraint ? UniqueConstraint : index.unique ? UniqueIndex : Index;
    classes_.push_back({index.id, kind, &relation, index.name, index.comment, index.columns});
  }
}

const Class* Viewer::find_class(uint32_t oid) const {
  const auto found = std::ranges::lower_bound(classes_, oid, {}, &Class::oid);
  return found != classes_.end() && found->oid == oid ? &*found : nullptr;
}

const Class* Viewer::find_class(std::string_view schema_name, std::string_view name) const {
  if (const RelationPtr relation = catalog_->find(schema_name, name)) return find_class(relation->id);
  const RelationPtr indexed = catalog_->find_indexed(schema_name, name);
  if (indexed == nullptr) return nullptr;
  const auto index = std::ranges::find(indexed->indexes, name, &Index::name);
  return find_class(index != indexed->indexes.end() ? index->id : indexed->key_id);
}

const Namespace* Viewer::find_schema(uint32_t oid) const { return find_by_id(schemas_, oid); }
const SqlFunction* Viewer::find_function(uint32_t oid) const { return find_by_id(functions_, oid); }

const Class* Viewer::search_class(std::string_view name) const {
  for (const std::string& schema_name : path_.schemas()) {
    if (const Class* found = find_class(schema_name, name)) return found;
  }
  return nullptr;
}

std::string Viewer::name_of(const Class& object) const {
  if (search_class(object.name) == find_class(object.oid)) return functions::quote_identifier(object.name);
  return qualified_name(object.relation->schema_name, object.name);
}

bool Viewer::may_inspect(const Relation& relation) const {
  return rights_.may_read(relation) || rights_.owns(relation.permissions);
}

std::string qualified_name(std::string_view schema_name, std::string_view name) {
  return functions::quote_identifier(schema_name) + "." + functions::quote_identifier(name);
}

}  // namespace freshet::introspection
