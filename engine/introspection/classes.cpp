// pg_class, the catalogs of columns, and the views that list one kind of relation.

#include "common/postgres_type.h"
#include "engine/introspection/acl.h"
#include "engine/introspection/definitions.h"
#include "engine/introspection/sizes.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

constexpr uint32_t kHeapMethod = 2;
constexpr uint32_t kBtreeMethod = 403;
constexpr uint32_t kStreamMethod = 9000;
constexpr uint32_t kCCollation = 950;

bool has_index(const Relation& relation) { return !relation.key_name.empty() || !relation.indexes.empty(); }

/// It is how `\dt+` tells a stream from a table.
uint32_t access_method(const Class& object) {
  if (object.is_index()) return kBtreeMethod;
  if (object.relkind() == 'v') return 0;
  return object.relation->kind == RelationKind::Stream ? kStreamMethod : kHeapMethod;
}

void list_access_methods(Listing& out) {
  out.add({{"oid", kHeapMethod}, {"amname", "heap"}, {"amtype", 't'}});
  out.add({{"oid", kBtreeMethod}, {"amname", "btree"}, {"amtype", 'i'}});
  out.add({{"oid", kStreamMethod}, {"amname", "stream"}, {"amtype", 't'}});
}

void list_classes(Listing& out) {
  const Viewer& viewer = out.viewer();
  for (const Class& object : viewer.classes()) {
    const Relation& relation = *object.relation;
    const char kind = object.relkind();
    out.add({{"oid", object.oid},
             {"relname", object.name},
             {"relnamespace", viewer.schema_oid(relation.schema_name)},
             {"relowner", relation.permissions.owner},
             {"relam", access_method(object)},
             {"relkind", kind},
             {"relnatts", object.width()}});
    if (const auto rows = row_count(viewer, out.snapshot(), relation)) out.set({{"reltuples", *rows}});
    if (object.is_index()) continue;
    out.set({{"relhasindex", has_index(relation)},
             {"relchecks", relation.checks.size()},
             {"relhasrules", kind != 'r' && relation.kind != RelationKind::System},
             {"relreplident", kind == 'v' || relation.kind == RelationKind::System ? 'n' : 'd'},
             {"relacl", acl_value(viewer, relation.permissions)}});
  }
}

void list_attributes(Listing& out) {
  for (const Class& object : out.viewer().classes()) {
    const Relation& relation = *object.relation;
    const bool is_table = object.relkind() == 'r';
    for (size_t i = 0; i < object.width(); ++i) {
      const Field& column = object.column(i);
      const PostgresType& type = postgres_type(column.type.id);
      out.add({{"attrelid", object.oid},
               {"attname", column.name},
               {"atttypid", type.oid},
               {"attlen", type.length},
               {"attnum", i + 1},
               {"attndims", is_array(type.id) && is_table ? 1 : 0},
               {"atttypmod", type_modifier(column.type)},
               {"attbyval", type.by_value()},
               {"attalign", type.alignment},
               {"attstorage", type.storage},
               {"attnotnull", is_table && !column.nullable},
               {"attcollation",
                type.collation != 0 && relation.kind == RelationKind::System ? kCCollation : type.collation}});
      if (is_table && i < relation.rules.size() && !relation.rules[i].text.empty()) {
        out.set({{"atthasdef", true}, {"attgenerated", relation.rules[i].default_value ? '\0' : 's'}});
      }
    }
  }
}

void list_defaults(Listing& out) {
  constexpr uint32_t kOidsForEachRelation = 2048;  // More than it can have columns.
  for (const Class& object : out.viewer().relations()) {
    uint32_t number = 0;
    for (const ColumnRule& rule : object.relation->rules) {
      ++number;
      if (rule.text.empty()) continue;
      const uint32_t oid = object.oid * kOidsForEachRelation + number;
      out.add({{"oid", oid},
               {"adrelid", object.oid},
               {"adnum", number},
               {"adbin", rule_definition(*object.relation, number - 1)}});
    }
  }
}

void list_tables(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    if (object.relkind() != 'r') continue;
    const Relation& table = *object.relation;
    out.add({{"schemaname", table.schema_name},
             {"tablename", table.name},
             {"tableowner", out.viewer().role_name(table.permissions.owner)},
             {"hasindexes", has_index(table)}});
  }
}

void list_views(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    if (object.relkind() != 'v') continue;
    const Relation& view = *object.relation;
    out.add({{"schemaname", view.schema_name},
             {"viewname", view.name},
             {"viewowner", out.viewer().role_name(view.permissions.owner)},
             {"definition", view_definition(out.viewer(), view)}});
  }
}

void list_materialized_views(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    if (object.relkind() != 'm') continue;
    const Relation& view = *object.relation;
    out.add({{"schemaname", view.schema_name},
             {"matviewname", view.name},
             {"matviewowner", out.viewer().role_name(view.permissions.owner)},
             {"hasindexes", has_index(view)},
             {"definition", view_definition(out.viewer(), view)}});
  }
}

constexpr Definition kDefinitions[] = {
    {kPgClass, "pg_class",
     "oid oid, relname name, relnamespace reltype reloftype relowner relam relfilenode reltablespace oid, "
     "relpages int4, reltuples float4=-1, relallvisible int4, reltoastrelid oid, relhasindex relisshared bool, "
     "relpersistence char=p, relkind char, relnatts relchecks int2, relhasrules relhastriggers relhassubclass "
     "relrowsecurity relforcerowsecurity bool, relispopulated bool=t, relreplident char=n, relispartition bool, "
     "relrewrite relfrozenxid relminmxid oid, relacl reloptions _text?, relpartbound text?",
     list_classes},
    {1249, "pg_attribute",
     "attrelid oid, attname name, atttypid oid, attstattarget int4=-1, attlen attnum int2, attndims int4, "
     "attcacheoff atttypmod int4=-1, attbyval bool, attalign attstorage attcompression char, attnotnull atthasdef "
     "atthasmissing bool, attidentity attgenerated char, attisdropped bool, attislocal bool=t, attinhcount int4, "
     "attcollation oid, attacl attoptions attfdwoptions attmissingval _text?",
     list_attributes},
    {2601, "pg_am", "oid oid, amname name, amhandler regproc, amtype char", list_access_methods},
    {2604, "pg_attrdef", "oid adrelid oid, adnum int2, adbin text", list_defaults},
    {12028, "pg_views", "schemaname viewname viewowner name, definition text", list_views},
    {12033, "pg_tables",
     "schemaname tablename tableowner tablespace name, hasindexes hasrules hastriggers rowsecurity bool=f",
     list_tables},
    {12038, "pg_matviews",
     "schemaname matviewname matviewowner tablespace name, hasindexes ispopulated bool=t, definition text",
     list_materialized_views},
};

}  // namespace

Definitions class_relations() { return kDefinitions; }

}  // namespace freshet::introspection
