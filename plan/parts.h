#pragma once

// What several kinds of plan node are made of. Members and enumerators are stored by position: add at the end.

#include <optional>
#include <vector>

#include "plan/expr.h"

namespace freshet::plan {

/// A Watermark leaf with this id is the server's clock, as the log records it. It never moves back.
inline constexpr RelationId kClockId = 0;

/// The least value that a column can hold in any change still to come: an expression over Watermark leaves, of a
/// timestamp type. Rows below it are complete. With each leaf at its relation's horizon, that is final.
struct Frontier {
  uint32_t column = 0;
  Expr bound;

  void fields(auto& archive) { archive(column, bound); }
};

struct SortKey {
  uint32_t column = 0;
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
  void fields(auto& archive) { archive(column, descending, nulls_first); }
};

struct AggregateCall {
  enum class Kind : uint8_t { Accumulate, Min, Max, Collect };

  Kind kind = Kind::Accumulate;
  std::optional<uint32_t> argument;  ///< An input column, whose NULLs are skipped. None for count(*).
  Builtin<Accumulator> accumulator;  ///< Invertible unless the input is append-only.

  bool distinct = false;  ///< Equal arguments count once in a group.

  /// Collect reads these input columns, of the rows where the boolean `argument` is true if there is one.
  Builtin<Collector> collector;
  std::vector<uint32_t> collected;
  std::vector<SortKey> order;

  bool operator==(const AggregateCall&) const = default;
  void fields(auto& archive) { archive(kind, argument, accumulator, distinct, collector, collected, order); }
};

/// A column of each input of a join, both of one layout.
struct JoinKey {
  uint32_t left = 0;
  uint32_t right = 0;
  bool nulls_equal = false;

  void fields(auto& archive) { archive(left, right, nulls_equal); }
};

}  // namespace freshet::plan
