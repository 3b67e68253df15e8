#pragma once

// Which columns identify the rows of a node. In a key, NULL equals NULL.

#include <algorithm>
#include <vector>

#include "catalog/relation.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

using Key = std::vector<uint32_t>;

bool has_key_among(const std::vector<Key>& keys, const auto& is_member) {
  return std::ranges::any_of(keys, [&](const Key& key) { return std::ranges::all_of(key, is_member); });
}

/// Whether a join finds at most one row of its input `side` for each row of the other.
bool matches_at_most_one(const Node& join, size_t side);

/// The keys of a node that has inputs, from theirs. There are few, and the shortest comes first.
/// `forgets` is for a view with a state_ttl.
std::vector<Key> keys_of(const Node& node, bool forgets);

std::vector<Key> keys_of(const plan::Scan& scan, const Relation& relation, Lifetime lifetime);

/// Those of `keys` that are left when only `columns` are read.
std::vector<Key> keys_among(const std::vector<Key>& keys, const std::vector<uint32_t>& columns);

}  // namespace freshet::planner
