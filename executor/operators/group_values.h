#pragma once

#include "codegen/grouping.h"
#include "common/batch.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// The values of one column in every group, in order, for MIN and MAX over input that takes rows back.
/// An entry is the ordered group key, the ordered value and the packed value, in the shard of its group.
class GroupValues {
 public:
  GroupValues(Crew& crew, const codegen::EntryLayout& layout, uint32_t column)
      : layout_(layout), column_(column), rows_(crew) {}

  uint32_t column() const { return column_; }
  ShardedRows& rows() { return rows_; }

  void add(Worker& worker, const Batch& batch);

  /// Sets a cell of the group to its least or greatest value.
  void set_extreme(const Worker& worker, codegen::Entry* group, const codegen::Cell& cell, bool greatest);

  void forget(const Worker& worker, const codegen::Entry* group) { rows_.erase_prefix(worker, prefix(group)); }

 private:
  std::string prefix(const codegen::Entry* group) const;

  const codegen::EntryLayout& layout_;
  uint32_t column_;
  ShardedRows rows_;
};

}  // namespace freshet
