#pragma once

#include "executor/snapshot.h"

namespace freshet {

/// As the relations of the schema `freshet` name it: with its schema, unless that is public.
std::string shown_name(const Relation& relation);

/// Adds the relations of pg_catalog, information_schema and `freshet`, which introspection/ defines. From the first
/// call on, the registry also has the functions that go with them.
void add_system_relations(Catalog& catalog);

/// Makes the rows of one of them, as the current session may see them.
void read_system_relation(const Relation& relation, const Snapshot& snapshot, const BatchConsumer& consume);

/// Calls `visit` with the SQLSTATE, message, input and count of each row that failed in a view, while it returns true.
void for_each_error(const RelationState& view, const std::function<bool(std::vector<Value>)>& visit);

/// The relations that a plan reads, directly or through views, each once.
std::vector<RelationPtr> upstream_relations(const plan::Node& root, const Catalog& catalog);

}  // namespace freshet
