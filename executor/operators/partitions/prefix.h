#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "plan/node.h"

namespace freshet {

/// Stands for the first rows of a partition, so that a window can be evaluated over the rest alone.
struct Prefix {
  int64_t rows = 0;
  int64_t groups = 0;  ///< Of peers, before the group of the next row.
  int64_t peers = 0;   ///< How many of `rows` are in that group.
  /// By call, where that is running: an accumulator's state, or a packed datum. Empty until it has seen a value.
  std::vector<std::string> folds;

  /// Takes a row into the folds. The batch has that one row.
  void fold(const plan::Window& window, const Batch& row, int64_t copies);
  std::string_view fold_of(size_t call) const { return call < folds.size() ? folds[call] : std::string_view(); }

  void append_to(std::string& out) const;
  static Prefix read(std::string_view bytes);
};

/// These extend the fold of an aggregate, by a batch of one row or by the fold of later rows.
void fold_row(std::string& fold, const plan::AggregateCall& call, const Batch& row, int64_t copies);
void merge_folds(std::string& fold, std::string_view later, const plan::AggregateCall& call, const Schema& input);

/// Frames lose rows even where the input does not.
const Accumulator& invertible_twin(const Accumulator& accumulator);

/// Whether `a` is the better result of a Min or Max call.
bool beats(const plan::AggregateCall& call, const Column& column, const void* a, const void* b);

}  // namespace freshet
