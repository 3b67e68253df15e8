// The one database, its one tablespace, and its schemas.

#include "engine/introspection/acl.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

void list_database(Listing& out) {
  const Permissions& permissions = out.viewer().catalog().database();
  out.add({{"oid", kDatabaseOid}, {"datname", out.viewer().database()}, {"datdba", permissions.owner}});
  if (permissions.grants != Catalog().database().grants) out.set({{"datacl", acl_value(out.viewer(), permissions)}});
}

void list_tablespace(Listing& out) { out.add({{"spcname", "pg_default"}}); }

void list_schemas(Listing& out) {
  for (const Namespace* schema : out.viewer().schemas()) {
    out.add({{"oid", schema->id},
             {"nspname", schema->name},
             {"nspowner", schema->permissions.owner},
             {"nspacl", acl_value(out.viewer(), schema->permissions)}});
  }
}

constexpr Definition kDefinitions[] = {
    {1213, "pg_tablespace", "oid oid=1663, spcname name, spcowner oid=10, spcacl spcoptions _text?", list_tablespace},
    {1262, "pg_database",
     "oid oid, datname name, datdba oid, encoding int4=6, datlocprovider char=c, datistemplate bool, "
     "datallowconn bool=t, datconnlimit int4=-1, datfrozenxid datminmxid oid, dattablespace oid=1663, "
     "datcollate datctype text=C, daticulocale datcollversion text?, datacl _text?",
     list_database},
    {kPgNamespace, "pg_namespace", "oid oid, nspname name, nspowner oid, nspacl _text?", list_schemas},
};

}  // namespace

Definitions database_relations() { return kDefinitions; }

}  // namespace freshet::introspection
