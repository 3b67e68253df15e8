#pragma once

// What a new view starts from: the rows that its inputs have at one moment.

#include "executor/steps.h"
#include "executor/view.h"

namespace freshet {

/// All that a backfill needs of the moment at which it starts. Holding it keeps those rows from being freed.
struct Outset {
  Snapshot snapshot;
  ProgressMap progress;
};

/// How many rows read_history() takes in.
uint64_t history_rows(const Relation& view, const Snapshot& snapshot);

/// Runs a new view over its inputs, which leaves it as if it had followed them up to the outset. `read` is told of each
/// step's rows, and may throw.
void read_history(View& view, Outset outset, const std::function<void(uint64_t rows)>& read);

}  // namespace freshet
