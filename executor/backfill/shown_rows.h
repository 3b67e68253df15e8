#pragma once

#include <mutex>

#include "catalog/relation.h"
#include "executor/operator.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// Rows that an append-only view showed before its query was replaced, and that the new query may yet give. Each is
/// kept from showing twice, and forgotten once the frontier of the seam's time has passed it.
class ShownRows {
 public:
  /// Adds its table to the context's.
  ShownRows(FlowContext& context, const Relation& view);

  /// The ordered time of a row, and then the columns of the seam, packed.
  static std::string entry_of(const Seam& seam, const Batch& batch, size_t row);

  /// All entries have shard 0.
  void set(OrderedTable entries) { entries_.part(first_) = std::move(entries); }

  /// Safe on any worker.
  Batch unshown(const Batch& batch, Arena& arena);

  void finish(const Step& step);

 private:
  const Seam seam_;
  const plan::Frontier* frontier_;
  const Worker& first_;
  std::mutex mutex_;
  ShardedRows entries_;
};

}  // namespace freshet
