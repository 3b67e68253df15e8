#pragma once

#include <memory>
#include <vector>

#include "executor/time/grid/slice_list.h"
#include "executor/time/grid/window_groups.h"

namespace freshet {

/// One worker's queue of merges and of rows to give, so that kernels take them in batches. All happens in the order in
/// which it was asked for, at the latest in flush(). Until then the entries named must stay, and their folds lag.
class Merger {
 public:
  using Entry = codegen::Entry;

  Merger(const WindowGroups& groups, Worker& worker);
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  ~Merger();

  /// An entry of no rows and in no table, until it is released or given.
  Entry* blank();
  void release(Entry* entry) { released_.push_back(entry); }

  void merge(Entry* target, Entry* source) {
    targets_.push_back(target);
    sources_.push_back(source);
    if (targets_.size() >= kMaxMerges) flush();
  }

  /// Gives the row of a window that is made of two parts, either of which may be null, unless it has no rows.
  void give(const Entry* key, int64_t start, int64_t end, Entry* one, Entry* other, int64_t weight);

  /// The same for a window of a few slices, none of which waits for a merge.
  void give(int64_t start, int64_t end, std::span<const Slice> slices, int64_t weight);

  void flush();

 private:
  static constexpr size_t kMaxMerges = 2048;
  static constexpr size_t kMaxResults = 512;  // Their entries stay in the cache until they are given.
  static constexpr size_t kBlockEntries = 64;

  struct Result {
    Entry* entry;
    int64_t start;
    int64_t end;
    int64_t weight;
  };

  Entry* vacant();
  void add_result(Result result);
  void push_results();
  void release_text(Entry* entry) const;

  const WindowGroups& groups_;
  Worker& worker_;
  std::vector<codegen::Cell> text_cells_;
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::vector<Entry*> vacant_;
  std::vector<Entry*> released_;
  std::vector<Entry*> targets_;
  std::vector<Entry*> sources_;
  std::vector<Result> results_;
};

}  // namespace freshet
