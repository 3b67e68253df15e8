#pragma once

#include "executor/snapshot.h"

namespace freshet {

/// Adds the relations of the schema `freshet`.
void add_system_relations(Catalog& catalog);

/// Makes the rows of one of them.
void read_system_relation(const Relation& relation, const Snapshot& snapshot, const BatchConsumer& consume);

/// Calls `visit` with the SQLSTATE, message, input and count of each row that failed in a view, while it returns true.
void for_each_error(const RelationState& view, const std::function<bool(std::vector<Value>)>& visit);

/// The relations that a plan reads, directly or through views, each once.
std::vector<RelationPtr> upstream_relations(const plan::Node& root, const Catalog& catalog);

}  // namespace freshet
