#pragma once

#include <map>

#include "catalog/relation.h"
#include "storage/ordered_table.h"

namespace freshet {

/// Some rows of a table or view, or changes to them, in the order of the key and again in that of each index.
/// Copying takes constant time for each.
struct IndexedRows {
  OrderedTable rows;
  std::map<RelationId, OrderedTable> indexes;  ///< By their ids.

  /// A null `index` stands for the key.
  const OrderedTable& ordered_by(const Index* index) const;
  OrderedTable& ordered_by(const Index* index) { return index != nullptr ? indexes[index->id] : rows; }

  /// Builds the relation's indexes that are missing here, and forgets those that it no longer has.
  void follow(const Relation& relation);
};

/// The same rows as entries of an index, with their weights and shards.
OrderedTable build_index(const Relation& relation, const Index& index, const OrderedTable& rows);

}  // namespace freshet
