#pragma once

#include "codegen/emitter.h"
#include "codegen/grouping.h"

namespace freshet::codegen {

/// Emits the work on the entries of a hash table of groups.
class GroupEmitter {
 public:
  GroupEmitter(Emitter& emit, const Grouping& grouping) : emit_(emit), grouping_(grouping), layout_(grouping) {}

  /// The hash of the row's first columns, equal to that of common/ordering.h.
  Ir hash(const Row& row);

  /// The bucket of the frame's table at which a probe for `hash` starts.
  Ir bucket(Ir hash);

  /// The entry of the frame's table whose key is the row's first columns. It is added if there is none.
  Ir find_or_add(const Row& row, Ir hash);

  Row key(Ir entry);
  void add(Ir entry, const Row& row, Ir weight);
  void merge(Ir target, Ir source);

  /// The key and then the results. Where one fails, the kernel returns `index`.
  Row finish(Ir entry, Ir index);

 private:
  SqlValue read(Ir entry, const Cell& cell, bool nullable);
  void write(Ir entry, const Cell& cell, const SqlValue& value);
  void require_same(const SqlValue& a, const SqlValue& b, Emitter::Label otherwise);
  void keep_extreme(Ir entry, const Cell& cell, Fold::Kind kind, const SqlValue& candidate);
  void add_weight(Ir entry, Ir weight);

  Emitter& emit_;
  const Grouping& grouping_;
  EntryLayout layout_;
};

}  // namespace freshet::codegen
