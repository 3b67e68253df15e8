#pragma once

#include "executor/operators/join/hash_index.h"
#include "executor/state/sharded_rows.h"

namespace freshet::join {

/// Joins batches with the stored rows of the other side, which no thread may change meanwhile. A batch crosses no
/// exchange and is never packed, and its rows of one key share a search. In a left join, rows with no match show alone.
class BatchSearch {
 public:
  /// If the stored rows are few beside those to come, it first puts them all in a hash table.
  BatchSearch(Worker& worker, const plan::Node& node, const Pairing& pairing, const ShardedRows& stored,
              size_t rows_to_come);

  /// Any worker may call it.
  void join(Worker& worker, const Batch& batch) const;

 private:
  void search_tables(Worker& worker, const Batch& batch, uint8_t* matched) const;

  const Pairing& pairing_;
  const ShardedRows& stored_;
  std::optional<HashIndex> hashed_;
};

}  // namespace freshet::join
