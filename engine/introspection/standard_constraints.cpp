// information_schema: constraints. The standard counts each NOT NULL as a CHECK.

#include <fmt/core.h>

#include "engine/introspection/constraints.h"
#include "engine/introspection/standard.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

void add_constraint(Listing& out, const Relation& relation, std::string_view name) {
  out.add({{"constraint_catalog", out.viewer().database()},
           {"constraint_schema", relation.schema_name},
           {"constraint_name", name}});
}

/// Calls `visit` with the relation, the column, and the name that PostgreSQL makes up for the constraint.
void for_each_not_null(const Viewer& viewer, const auto& visit) {
  for (const Class& object : viewer.relations()) {
    const Relation& relation = *object.relation;
    if (object.relkind() != 'r' || relation.kind == RelationKind::System) continue;
    for (size_t i = 0; i < object.width(); ++i) {
      if (object.column(i).nullable) continue;
      const uint32_t schema = viewer.schema_oid(relation.schema_name);
      visit(relation, object.column(i), fmt::format("{}_{}_{}_not_null", schema, relation.id, i + 1));
    }
  }
}

void list_constraints(Listing& out) {
  Privileges beyond_reading = kRelationPrivileges;
  beyond_reading.remove({Privilege::Select});
  const auto add = [&](const Relation& relation, std::string_view name, char kind) {
    if (!holds_any(out.viewer(), relation, beyond_reading)) return;
    add_constraint(out, relation, name);
    set_table(out, relation);
    out.set({{"constraint_type", kind == 'p' ? "PRIMARY KEY" : kind == 'u' ? "UNIQUE" : "CHECK"}});
    if (kind == 'u') out.set({{"nulls_distinct", true}});
  };
  for (const Constraint& constraint : constraints_of(out.viewer())) {
    add(*constraint.relation, constraint.name, constraint.kind);
  }
  for_each_not_null(out.viewer(), [&](const Relation& relation, const Field& /*column*/, const std::string& name) {
    add(relation, name, 'c');
  });
}

void list_checks(Listing& out) {
  const auto add = [&](const Relation& relation, std::string_view name, const std::string& clause) {
    if (!out.viewer().rights().owns(relation.permissions)) return;
    add_constraint(out, relation, name);
    out.set({{"check_clause", clause}});
  };
  for (const Constraint& constraint : constraints_of(out.viewer())) {
    if (constraint.kind == 'c') add(*constraint.relation, constraint.name, fmt::format("(({}))", constraint.condition));
  }
  for_each_not_null(out.viewer(), [&](const Relation& relation, const Field& column, const std::string& name) {
    add(relation, name, column.name + " IS NOT NULL");
  });
}

void add_column(Listing& out, const Constraint& constraint, uint32_t column) {
  add_constraint(out, *constraint.relation, constraint.name);
  set_table(out, *constraint.relation);
  out.set({{"column_name", constraint.relation->columns[column].name}});
}

void list_key_columns(Listing& out) {
  for (const Constraint& constraint : constraints_of(out.viewer())) {
    if (constraint.kind == 'c' || !holds_any(out.viewer(), *constraint.relation)) continue;
    size_t place = 0;
    for (const uint32_t column : constraint.columns) {
      add_column(out, constraint, column);
      out.set({{"ordinal_position", ++place}});
    }
  }
}

void list_constraint_columns(Listing& out) {
  for (const Constraint& constraint : constraints_of(out.viewer())) {
    if (!out.viewer().rights().owns(constraint.relation->permissions)) continue;
    for (const uint32_t column : constraint.columns) add_column(out, constraint, column);
  }
}

constexpr Definition kDefinitions[] = {
    {13260, "check_constraints", "constraint_catalog constraint_schema constraint_name name, check_clause varchar",
     list_checks},
    {13300, "constraint_column_usage",
     "table_catalog table_schema table_name column_name constraint_catalog constraint_schema constraint_name name",
     list_constraint_columns},
    {13329, "key_column_usage",
     "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name column_name name, "
     "ordinal_position position_in_unique_constraint int4",
     list_key_columns},
    {13411, "table_constraints",
     "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name name, "
     "constraint_type is_deferrable initially_deferred varchar=NO, enforced varchar=YES, nulls_distinct varchar",
     list_constraints},
};

}  // namespace

Definitions standard_constraint_relations() { return kDefinitions; }

}  // namespace freshet::introspection
