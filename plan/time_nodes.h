#pragma once

// The plan nodes that only event time and the clock need. Members and enumerators are stored by position: add at the
// end.

#include <optional>
#include <string>
#include <vector>

#include "plan/parts.h"

namespace freshet::plan {

/// Windows that a row cannot compute by itself, as it does those of TUMBLE: it lies in several, or they depend on
/// others.
struct Windowing {
  enum class Kind : uint8_t { Hop, Cumulate, Session };
  enum class Unit : uint8_t { Microseconds, Days, Months };

  Kind kind = Kind::Hop;
  uint32_t time = 0;  ///< An input column of either timestamp type. A row with NULL there is in no window.
  Unit unit = Unit::Microseconds;
  int64_t step = 0;       ///< The slide or step, in units.
  int64_t size = 0;       ///< In units. Of a session, the gap.
  int64_t offset = 0;     ///< Microseconds.
  std::string time_zone;  ///< Whose calendar days and months follow, on a timestamptz.

  /// In a view, the input's frontier on `time`, if it has one. What the horizon has closed is forgotten.
  std::optional<Frontier> frontier;
  bool complete = false;  ///< A plain SELECT: the input is complete after one pass.

  void fields(auto& archive) { archive(kind, time, unit, step, size, offset, time_zone, frontier, complete); }
};

/// Gives each row once for each window that it lies in: the input columns, window_start and window_end.
struct Windows {
  Windowing windowing;
  std::vector<uint32_t> partition;  ///< Of sessions.

  void fields(auto& archive) { archive(windowing, partition); }
};

/// An Aggregate over Windows of append-only input, in which a row updates one slice or session however many windows it
/// lies in. Groups by the first `key_count` input columns, which are also the partition of sessions, and by the window.
/// Gives those columns, window_start, window_end and the calls.
struct WindowAggregate {
  Windowing windowing;
  uint32_t key_count = 0;
  std::vector<AggregateCall> calls;
  bool final_only = false;  ///< A window is given once, when the horizon closes it.

  void fields(auto& archive) { archive(windowing, key_count, calls, final_only); }
};

/// Joins each left row to the version of its key that held at its time, if the condition is true of that pair. Gives
/// the left columns and then the right ones. The right input is append-only: the versions of a table.
struct TemporalJoin {
  bool outer = false;             ///< A left row with no such version shows with NULLs.
  std::vector<JoinKey> keys;      ///< All of the table's key.
  std::optional<Expr> condition;  ///< Over the left columns and then the right ones.
  uint32_t left_time = 0;

  /// Right columns: when the version starts, which of two that start together came later, and whether it is no row but
  /// the end of its key.
  uint32_t right_time = 0;
  uint32_t right_arrival = 0;
  uint32_t right_ended = 0;

  /// In a view, on the two times. A left row below both at the horizon is final, whatever version comes later.
  std::optional<Frontier> left_frontier;
  std::optional<Frontier> right_frontier;

  void fields(auto& archive) {
    archive(outer, keys, condition, left_time, right_time, right_arrival, right_ended, left_frontier, right_frontier);
  }
};

/// In a view, joins each row of the append-only left input to the right rows as they are at the end of its step, and
/// never again. Gives the left columns and then the right ones. Only the right input is kept.
struct LookupJoin {
  bool outer = false;
  std::vector<JoinKey> keys;
  std::optional<Expr> condition;

  void fields(auto& archive) { archive(outer, keys, condition); }
};

/// In a view, has each row while `from` <= the clock < `until`, which are timestamptz columns. A NULL in one is never.
struct ClockFilter {
  std::optional<uint32_t> from;
  std::optional<uint32_t> until;

  void fields(auto& archive) { archive(from, until); }
};

}  // namespace freshet::plan
