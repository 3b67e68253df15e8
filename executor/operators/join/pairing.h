#pragma once

#include <span>

#include "executor/operators/join/residual.h"
#include "executor/operators/join/side.h"

namespace freshet::join {

/// For some rows of a batch, the rows of the other side that have their keys.
struct Partners {
  /// The members from `first` on and before `last`, which are sorted by the other side's order column.
  struct Run {
    uint32_t row = 0;
    uint32_t first = 0;
    uint32_t last = 0;
  };

  Batch others;
  const uint32_t* members = nullptr;  ///< Rows of `others`. Null stands for 0, 1, 2 and so on.
  std::span<Run> runs;

  uint32_t member(uint32_t place) const { return members != nullptr ? members[place] : place; }
};

/// Makes the result's rows of batches of one side and their partners, a column at a time.
class Pairing {
 public:
  Pairing(const FlowContext& context, const Side& side, const Side& other, const Residual& residual, Receiver& next)
      : side(side), other(other), next(next), context_(context), residual_(residual) {}

  /// Leaves of each run what lies within its row's bounds, and drops those that are then empty.
  void narrow(const Batch& batch, Partners& partners) const;

  /// Then gives the pairs that match. `matched` is null, or gets a 1 for each row of the batch that is in one.
  void give(Worker& worker, const Batch& batch, const Partners& partners, uint8_t* matched = nullptr) const;

  const Side& side;
  const Side& other;
  Receiver& next;

 private:
  void give_block(Worker& worker, const Batch& batch, std::span<uint32_t> rows, const Batch& others,
                  std::span<uint32_t> other_rows, uint8_t* matched) const;

  const FlowContext& context_;
  const Residual& residual_;
};

/// Rows of `own`, which is of that side, beside rows of `others`, in the order of the result and with no weights. Only
/// the `wanted` columns get values; all of them if it is empty.
Batch gather_pairs(const Side& side, const Batch& own, std::span<const uint32_t> rows, const Batch& others,
                   std::span<const uint32_t> other_rows, const std::vector<bool>& wanted, Arena& arena);

}  // namespace freshet::join
