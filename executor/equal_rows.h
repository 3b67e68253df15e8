#pragma once

#include <span>

#include "common/batch.h"

namespace freshet {

/// Finds the rows of a batch that are equal in some columns, so that work which they share is done once.
struct EqualRows {
  EqualRows(const Batch& batch, std::span<const uint32_t> columns, Arena& arena);

  /// Of the rows that are equal in `coarser`, those that are also in `column`.
  EqualRows(const EqualRows& coarser, const Column& column, Arena& arena);

  /// For each row, as hash_rows() gives them.
  std::span<const uint64_t> hashes;

  /// For each row, an equal one that comes no later and is its own. It is the first, unless hashes collide.
  std::span<uint32_t> leaders;
};

}  // namespace freshet
