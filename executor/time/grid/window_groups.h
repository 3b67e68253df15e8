#pragma once

#include "common/ordering.h"
#include "executor/operator.h"
#include "executor/state/keyed_state.h"
#include "plan/window_grid.h"

namespace freshet {

/// What the workers of a WindowAggregate share. An entry is a slice, a session or a window on its way out. Its key is
/// the node's keys and a slice. Its folds are two times and then the calls. In a session the times are those of the
/// first and the last row, and in a window on its way out they are the bounds.
struct WindowGroups {
  using Entry = codegen::Entry;

  WindowGroups(FlowContext& flow, const plan::Node& node, Receiver& receiver);

  /// Gives the columns that `grouping` reads, from those of the node's input.
  plan::Project slicing(const Schema& input) const;

  bool are_sessions() const { return plan.windowing.kind == plan::Windowing::Kind::Session; }
  const int64_t* slice(const Entry* entry) const { return static_cast<const int64_t*>(layout.keys.back().get(entry)); }
  int64_t time(const Entry* entry, size_t fold) const {
    return *static_cast<const int64_t*>(layout.folds[fold].get(entry));
  }
  void set_times(Entry* entry, int64_t first, int64_t second) const {
    layout.folds[0].set(entry, &first);
    layout.folds[1].set(entry, &second);
  }
  void copy_key(Entry* target, const Entry* source) const {
    for (const codegen::Cell& cell : layout.keys) cell.set(target, cell.get(source));
  }

  /// Changes the hash of a partial group so that its shard follows from the node's keys alone.
  void shard_by_keys(Entry* entry) const;

  /// These two look at the node's keys alone, in entries that have been through shard_by_keys().
  uint64_t key_hash(const Entry* entry) const { return entry->hash ^ slice_bits(entry); }
  bool same_keys(const Entry* a, const Entry* b) const;

  const FlowContext& context;
  const plan::WindowAggregate& plan;
  Receiver& next;
  functions::WindowGrid grid;
  codegen::Grouping grouping;
  codegen::EntryLayout layout;
  Schema finished;  ///< What `finish` writes: the node's columns, with the slice after the keys.
  codegen::Kernel& locate;
  codegen::Kernel& merge;
  codegen::Kernel& finish;
  KeyedState state;

 private:
  /// Shards come from the high bits of a hash, and buckets from the low ones.
  uint64_t slice_bits(const Entry* entry) const {
    constexpr uint64_t kBucketBits = (uint64_t{1} << 40) - 1;
    static_assert(shard_of(kBucketBits) == shard_of(0));
    return hash_value(0, *slice(entry)) & kBucketBits;
  }
};

}  // namespace freshet
