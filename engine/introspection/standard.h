#pragma once

// What the views of information_schema share.

#include "engine/introspection/listing.h"

namespace freshet::introspection {

inline constexpr Privilege kTablePrivileges[] = {Privilege::Insert, Privilege::Select,   Privilege::Update,
                                                 Privilege::Delete, Privilege::Truncate, Privilege::References,
                                                 Privilege::Trigger};

/// Whether the role owns the relation or holds one of the privileges, without which the standard shows it nothing.
bool holds_any(const Viewer& viewer, const Relation& relation, Privileges privileges = kRelationPrivileges);

/// Sets table_catalog, table_schema and table_name.
void set_table(Listing& out, const Relation& relation);

/// As in PostgreSQL, materialized views are left out. Tools that know them add them from pg_class.
inline bool is_standard(const Class& object) { return object.relkind() != 'm'; }

}  // namespace freshet::introspection
