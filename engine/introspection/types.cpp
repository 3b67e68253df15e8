// pg_type, pg_cast and pg_collation.

#include "common/postgres_type.h"
#include "engine/introspection/routines.h"
#include "engine/introspection/topics.h"
#include "functions/registry.h"

namespace freshet::introspection {
namespace {

void list_types(Listing& out) {
  for (const PostgresType& type : postgres_types()) {
    out.add({{"oid", type.oid},
             {"typname", type.name},
             {"typlen", type.length},
             {"typbyval", type.by_value()},
             {"typtype", type.id == TypeId::Unknown || type.id == TypeId::Void ? 'p' : 'b'},
             {"typcategory", type.category},
             {"typispreferred", type.preferred},
             {"typdelim", ','},
             {"typelem", type.element_oid},
             {"typarray", type.array_oid},
             {"typinput", routine_reference(type.function_prefix + "in")},
             {"typoutput", routine_reference(type.function_prefix + "out")},
             {"typreceive", routine_reference(type.function_prefix + "recv")},
             {"typsend", routine_reference(type.function_prefix + "send")},
             {"typalign", type.alignment},
             {"typstorage", type.storage},
             {"typcollation", type.collation}});
  }
}

void list_casts(Listing& out) {
  uint32_t oid = 0;
  for (const PostgresType& from : postgres_types()) {
    for (const PostgresType& to : postgres_types()) {
      const Cast* cast = is_array(from.id) ? nullptr : find_cast(from.id, to.id);
      if (cast == nullptr) continue;
      const char context = "iae"[static_cast<size_t>(cast->context)];
      out.add({{"oid", ++oid}, {"castsource", from.oid}, {"casttarget", to.oid}, {"castcontext", context}});
    }
  }
}

void list_collations(Listing& out) {
  out.add({{"oid", 100}, {"collname", "default"}, {"collprovider", 'd'}});
  out.add({{"oid", 950}, {"collname", "C"}, {"collcollate", "C"}, {"collctype", "C"}});
  out.add({{"oid", 951}, {"collname", "POSIX"}, {"collcollate", "POSIX"}, {"collctype", "POSIX"}});
}

constexpr Definition kDefinitions[] = {
    {1247, "pg_type",
     "oid oid, typname name, typnamespace oid=11, typowner oid=10, typlen int2, typbyval bool, typtype typcategory "
     "char, typispreferred bool, typisdefined bool=t, typdelim char, typrelid oid, typsubscript regproc, typelem "
     "typarray oid, typinput typoutput typreceive typsend typmodin typmodout typanalyze regproc, typalign typstorage "
     "char, typnotnull bool, typbasetype oid, typtypmod int4=-1, typndims int4, typcollation oid, typdefaultbin "
     "typdefault text?, typacl _text?",
     list_types},
    {2605, "pg_cast", "oid castsource casttarget castfunc oid, castcontext char, castmethod char=f", list_casts},
    {3456, "pg_collation",
     "oid oid, collname name, collnamespace oid=11, collowner oid=10, collprovider char=c, collisdeterministic bool=t, "
     "collencoding int4=-1, collcollate collctype colliculocale collversion text?",
     list_collations},
};

}  // namespace

Definitions type_relations() { return kDefinitions; }

}  // namespace freshet::introspection
