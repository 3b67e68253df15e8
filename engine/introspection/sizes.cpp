// pg_relation_size and its kin.

#include "engine/introspection/sizes.h"

#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

struct Bytes {
  uint64_t own = 0;
  uint64_t of_indexes = 0;
};

/// A primary key takes no room of its own, since the rows lie in its order.
Bytes bytes_of(const Snapshot& snapshot, const Class& object) {
  if (!object.relation->is_stored()) return {};
  const RelationState& state = snapshot.state(object.relation->id);
  Bytes bytes{.own = object.is_index() ? 0 : state.stream.status.bytes_retained};
  for (const IndexedRows& part : state.rows) {
    if (!object.is_index()) bytes.own += part.rows.bytes();
    for (const auto& [id, entries] : part.indexes) {
      if (!object.is_index()) bytes.of_indexes += entries.bytes();
      if (id == object.oid) bytes.own += entries.bytes();
    }
  }
  return bytes;
}

template <bool kOwn, bool kOfIndexes>
std::optional<int64_t> relation_size(RegClass name) {
  const SnapshotPtr snapshot = latest_snapshot();
  const auto viewer = Viewer::of(snapshot->catalog);
  const Class* object = viewer->find_class(name.number());
  if (object == nullptr || !viewer->may_inspect(*object->relation)) return std::nullopt;
  const Bytes bytes = bytes_of(*snapshot, *object);
  return (kOwn ? bytes.own : 0) + (kOfIndexes ? bytes.of_indexes : 0);
}

/// Of all that the role may inspect. There is one database, and one tablespace.
template <class Name>
int64_t database_size(Name /*name*/) {
  const SnapshotPtr snapshot = latest_snapshot();
  const auto viewer = Viewer::of(snapshot->catalog);
  uint64_t total = 0;
  for (const Class& object : viewer->classes()) {
    if (viewer->may_inspect(*object.relation)) total += bytes_of(*snapshot, object).own;
  }
  return static_cast<int64_t>(total);
}

}  // namespace

std::optional<uint64_t> row_count(const Viewer& viewer, const Snapshot& snapshot, const Relation& relation) {
  if (!relation.is_stored() || !viewer.may_inspect(relation)) return std::nullopt;
  const RelationState& state = snapshot.state(relation.id);
  if (relation.kind == RelationKind::Stream)
    return state.stream.status.rows_accepted - state.stream.status.rows_expired;
  if (relation.is_view()) return state.view_rows;
  uint64_t rows = 0;
  for (const IndexedRows& part : state.rows) rows += part.rows.size();
  return rows;
}

void add_size_functions(Registry& registry) {
  add_stable<relation_size<true, false>>(registry, "pg_relation_size");
  add_stable<relation_size<true, false>>(registry, "pg_table_size");
  add_stable<relation_size<false, true>>(registry, "pg_indexes_size");
  add_stable<relation_size<true, true>>(registry, "pg_total_relation_size");
  add_stable<database_size<Oid>, database_size<Text>>(registry, "pg_database_size");
  add_stable<database_size<Oid>, database_size<Text>>(registry, "pg_tablespace_size");
}

}  // namespace freshet::introspection
