#pragma once

#include <span>
#include <string>
#include <vector>

#include "executor/operators/partitions/partitions.h"
#include "executor/operators/partitions/prefix.h"

namespace freshet {

/// Summaries of the stored rows of one partition, so that a change near its end need not read the rest. They follow
/// from the rows, and so are in no checkpoint.
///
/// A milestone stands at the start and then at every few rows, with the Prefix of all before it. For each call whose
/// frame slides, a binary tree has the folds of the stretches between milestones.
class Milestones {
 public:
  using Rows = std::span<const PartitionCursor::Row>;

  struct Milestone {
    std::string entry;
    int64_t time = 0;
    Prefix prefix;
    std::vector<int64_t> latest_starts;  ///< By call: the greatest limit of a RANGE's start among the rows before.
  };

  /// `base` stands for the rows that the partition has dropped.
  Milestones(const plan::Window& plan, const Schema& input, std::string_view partition, Prefix base);

  std::span<const Milestone> all() const { return milestones_; }

  /// About how much memory it holds.
  size_t bytes() const;

  /// Removes the milestones that a change to the entry `change` outdates, and adds those that are missing before it.
  void prepare_for(Worker& worker, const OrderedTable& table, std::string_view change);

  /// The fold of a sliding call over the rows from one milestone up to another. Takes logarithmic time.
  std::string fold_between(size_t call, size_t first, size_t last) const;

  /// The Prefix of all that comes before `rows[end]`, given that of `rows[0]`.
  Prefix extended(Worker& worker, Prefix prefix, Rows rows, size_t end) const;

 private:
  /// By height. An item of one level is the fold of two on the level below.
  using Tree = std::vector<std::vector<std::string>>;

  void add_stretch(Worker& worker, Rows rows);
  void add_leaf(size_t call, std::string fold);

  const plan::Window& plan_;
  const Schema& input_;
  std::vector<Milestone> milestones_;
  std::vector<Tree> trees_;  // By call, once there is a stretch.
};

bool are_peers(const plan::Window& window, Milestones::Rows rows, size_t a, size_t b);

}  // namespace freshet
