// pg_index, pg_indexes and pg_constraint.

#include "engine/introspection/constraints.h"

#include <algorithm>

#include "common/postgres_type.h"
#include "engine/introspection/definitions.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

/// From 1, as SQL counts them.
std::vector<int64_t> column_numbers(std::span<const uint32_t> columns) {
  std::vector<int64_t> numbers;
  for (const uint32_t column : columns) numbers.push_back(column + 1);
  return numbers;
}

std::vector<uint32_t> columns_read_by(const plan::Expr& condition) {
  std::vector<uint32_t> columns;
  plan::walk(condition, [&](const plan::Expr& part) {
    if (part.kind == plan::Expr::Kind::Column && std::ranges::count(columns, part.index) == 0) {
      columns.push_back(part.index);
    }
  });
  return columns;
}

void list_indexes(Listing& out) {
  for (const Class& index : out.viewer().classes()) {
    if (!index.is_index()) continue;
    std::vector<int64_t> collations;
    for (size_t i = 0; i < index.width(); ++i) collations.push_back(postgres_type(index.column(i).type.id).collation);
    const std::vector<int64_t> zeros(index.width());
    out.add({{"indexrelid", index.oid},
             {"indrelid", index.relation->id},
             {"indnatts", index.width()},
             {"indnkeyatts", index.width()},
             {"indisunique", index.is_unique()},
             {"indisprimary", index.kind == Class::Kind::PrimaryKey},
             {"indkey", array_value(TypeId::Int2Vector, column_numbers(index.key))},
             {"indcollation", array_value(TypeId::OidVector, collations)},
             {"indclass", array_value(TypeId::OidVector, zeros)},
             {"indoption", array_value(TypeId::Int2Vector, zeros)}});
  }
}

void list_index_definitions(Listing& out) {
  for (const Class& index : out.viewer().classes()) {
    if (!index.is_index()) continue;
    out.add({{"schemaname", index.relation->schema_name},
             {"tablename", index.relation->name},
             {"indexname", index.name},
             {"indexdef", index_definition(out.viewer(), index, false)}});
  }
}

void list_constraints(Listing& out) {
  for (const Constraint& constraint : constraints_of(out.viewer())) {
    const bool is_key = constraint.kind != 'c';
    out.add({{"oid", constraint.oid},
             {"conname", constraint.name},
             {"connamespace", out.viewer().schema_oid(constraint.relation->schema_name)},
             {"contype", constraint.kind},
             {"conrelid", constraint.relation->id},
             {"conindid", is_key ? constraint.oid : 0},
             {"confupdtype", ' '},
             {"confdeltype", ' '},
             {"confmatchtype", ' '},
             {"connoinherit", is_key},
             {"conbin", unless_empty(constraint.condition)}});
    if (constraint.columns.empty()) continue;
    out.set({{"conkey", array_value(array_of(TypeId::Int16), column_numbers(constraint.columns))}});
  }
}

constexpr Definition kDefinitions[] = {
    {kPgConstraint, "pg_constraint",
     "oid oid, conname name, connamespace oid, contype char, condeferrable condeferred bool, convalidated bool=t, "
     "conrelid contypid conindid conparentid confrelid oid, confupdtype confdeltype confmatchtype char, "
     "conislocal bool=t, coninhcount int4, connoinherit bool, conkey confkey _int2?, conpfeqop conppeqop conffeqop "
     "_oid?, confdelsetcols _int2?, conexclop _oid?, conbin text?",
     list_constraints},
    {2610, "pg_index",
     "indexrelid indrelid oid, indnatts indnkeyatts int2, indisunique indnullsnotdistinct indisprimary indisexclusion "
     "bool, indimmediate bool=t, indisclustered bool, indisvalid bool=t, indcheckxmin bool, indisready indislive "
     "bool=t, indisreplident bool, indkey int2vector, indcollation indclass oidvector, indoption int2vector, "
     "indexprs indpred text?",
     list_indexes},
    {12043, "pg_indexes", "schemaname tablename indexname tablespace name, indexdef text", list_index_definitions},
};

}  // namespace

std::vector<Constraint> constraints_of(const Viewer& viewer) {
  std::vector<Constraint> constraints;
  for (const Class& object : viewer.classes()) {
    if (object.is_constraint()) {
      const char kind = object.kind == Class::Kind::PrimaryKey ? 'p' : 'u';
      constraints.push_back({object.oid, kind, object.relation, object.name, {object.key.begin(), object.key.end()}});
    } else if (!object.is_index()) {
      for (const Check& check : object.relation->checks) {
        constraints.push_back(
            {check.id, 'c', object.relation, check.name, columns_read_by(check.condition), check.text});
      }
    }
  }
  return constraints;
}

Definitions constraint_relations() { return kDefinitions; }

}  // namespace freshet::introspection
