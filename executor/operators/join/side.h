#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/batch.h"
#include "plan/node.h"

namespace freshet::join {

/// The inputs of a join.
inline constexpr size_t kLeft = 0;
inline constexpr size_t kRight = 1;
constexpr size_t opposite(size_t input) { return 1 - input; }

/// Whether the result has the columns of both inputs.
constexpr bool gives_pairs(plan::Join::Kind kind) {
  return kind == plan::Join::Kind::Inner || kind == plan::Join::Kind::Left || kind == plan::Join::Kind::Full;
}

/// Which rows of a Join, TemporalJoin or LookupJoin node can match.
plan::Join join_of(const plan::Node& node);

/// What the node of a join says of one of its inputs.
struct Side {
  /// A column of this side that limits the other side's `order` column.
  struct Bound {
    uint32_t column = 0;
    bool upper = false;
    bool inclusive = false;
  };

  /// Of the right side of a temporal join, where `order` is a version's time and only the latest in bounds can match.
  struct Versions {
    uint32_t arrival = 0;
    uint32_t ended = 0;
  };

  Side(const plan::Node& node, size_t input);

  /// False if a NULL keeps the row from matching anything.
  bool can_match(const Batch& batch, size_t row) const {
    return std::ranges::none_of(required, [&](uint32_t column) { return batch.columns[column].nulls[row] != 0; });
  }

  /// Whether the result has a row of this side on its own, given whether that row has a match.
  bool shows_alone(bool matched) const;
  bool ever_shows_alone() const { return shows_alone(false) || shows_alone(true); }

  /// The result's rows for rows that show alone.
  Batch alone(const Batch& rows, bool matched, Arena& arena) const;

  size_t input;
  plan::Join::Kind kind;
  const Schema& schema;
  const Schema& other_schema;
  std::vector<uint32_t> keys;
  std::vector<uint32_t> required;  ///< The columns in which a NULL matches nothing.
  std::optional<uint32_t> order;   ///< The column by which the rows of a key are sorted.
  std::vector<Bound> bounds;
  std::optional<Versions> versions;
};

/// The columns of `left` and then those of `right`, with no weights.
Batch side_by_side(Batch left, const Batch& right);

/// Rows that are NULL in every column.
Batch null_rows(const Schema& schema, size_t rows, Arena& arena);

}  // namespace freshet::join
