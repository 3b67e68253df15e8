#pragma once

// Physical plans: what the planner hands to the executor, and what a checkpoint stores of a view.
// Members, enumerators and alternatives are stored by position: add at the end.

#include <optional>
#include <variant>
#include <vector>

#include "plan/pattern.h"
#include "plan/time_nodes.h"

namespace freshet::plan {

/// The three facts that choose an operator and tell it when state can go.
struct Properties {
  bool append_only = false;                 ///< No weight is ever negative.
  std::vector<std::vector<uint32_t>> keys;  ///< Sets of columns that identify a row. An empty set: at most one row.
  std::vector<Frontier> frontiers;

  void fields(auto& archive) { archive(append_only, keys, frontiers); }
};

/// Reads some columns of a relation: its rows now, and in a view its changes from then on.
struct Scan {
  RelationId relation = 0;
  std::vector<uint32_t> columns;

  struct Bound {
    Expr value;
    bool inclusive;

    void fields(auto& archive) { archive(value, inclusive); }
  };

  /// In a plain SELECT, part of the relation may be read, by its `key` or by one of its `indexes`. Then `key` has
  /// values for the first columns of that, where a NULL finds the rows with NULL there. The bounds are on the next
  /// column; with one, no NULL is found, and a NULL bound finds nothing. No value reads a column, and each has the
  /// layout of the column that it is for.
  std::vector<Expr> key;
  std::optional<uint32_t> index;
  std::optional<Bound> lower;
  std::optional<Bound> upper;

  /// In place of bounds: an array. The next column is looked up with each of its distinct_elements().
  std::optional<Expr> any_of;

  /// The relation as it was planned with. A view outlives that: new columns go in before the hidden ones.
  uint32_t visible_columns = 0;
  uint32_t hidden_columns = 0;

  /// Where one of `columns` lies now that the relation has `width` columns.
  uint32_t place_of(uint32_t column, size_t width) const {
    if (hidden_columns == 0 || column < visible_columns) return column;
    return static_cast<uint32_t>(width) - hidden_columns + (column - visible_columns);
  }

  void fields(auto& archive) {
    archive(relation, columns, key, index, lower, upper, any_of, visible_columns, hidden_columns);
  }
};

/// Rows of expressions that read no column.
struct Values {
  std::vector<std::vector<Expr>> rows;

  void fields(auto& archive) { archive(rows); }
};

/// A run of Filter and Project nodes becomes one kernel, together with the Aggregate that it feeds.
struct Filter {
  Expr condition;

  void fields(auto& archive) { archive(condition); }
};

struct Project {
  std::vector<Expr> columns;

  void fields(auto& archive) { archive(columns); }
};

/// Groups by the first `key_count` input columns, and gives those and then the calls. With no key there is always one
/// row. MIN and MAX keep one value if the input is append-only, and otherwise an ordered multiset.
struct Aggregate {
  uint32_t key_count = 0;
  std::vector<AggregateCall> calls;
  /// On a key column that is never NULL. A group that falls below it at the horizon is forgotten.
  std::optional<Frontier> closes;
  /// A group is given once, as it closes. Without `closes`: the input is complete after one pass, as in a plain SELECT.
  bool final_only = false;

  void fields(auto& archive) { archive(key_count, calls, closes, final_only); }
};

/// Keeps changes back, and lets them cancel, until their column falls below a frontier. That column is never NULL.
struct Hold {
  enum class Until : uint8_t { Watermark, Horizon };

  Frontier frontier;
  Until until = Until::Horizon;

  void fields(auto& archive) { archive(frontier, until); }
};

/// ORDER BY, LIMIT and OFFSET of a plain SELECT, any of which may be absent. Filter and Project keep the order.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<Expr> limit;  ///< Both are bigints that read no column. NULL is the same as none.
  std::optional<Expr> offset;

  void fields(auto& archive) { archive(keys, limit, offset); }
};

/// The rows around a row that a window function reads.
struct Frame {
  enum class Unit : uint8_t { Rows, Range, Groups };
  enum class Exclusion : uint8_t { Nothing, CurrentRow, Group, Ties };

  struct Edge {
    enum class Kind : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };

    Kind kind = Kind::CurrentRow;
    int64_t offset = 0;  ///< In rows or groups.
    /// Of a RANGE with an offset: an input column that holds the row's order key, moved by that offset.
    std::optional<uint32_t> limit;

    bool operator==(const Edge&) const = default;
    void fields(auto& archive) { archive(kind, offset, limit); }
  };

  Unit unit = Unit::Range;
  Edge start{Edge::Kind::UnboundedPreceding};
  Edge end;
  Exclusion exclusion = Exclusion::Nothing;

  bool operator==(const Frame&) const = default;
  void fields(auto& archive) { archive(unit, start, end, exclusion); }
};

struct WindowCall {
  enum class Kind : uint8_t {
    Aggregate,
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,
    Lead,
    FirstValue,
    LastValue,
    NthValue,
  };

  Kind kind = Kind::Aggregate;
  AggregateCall aggregate;
  std::vector<uint32_t> arguments;  ///< Input columns, for the other kinds.
  Frame frame;

  bool operator==(const WindowCall&) const = default;
  void fields(auto& archive) { archive(kind, aggregate, arguments, frame); }
};

/// Window functions that share a partitioning and an order. Gives the input columns and then the calls.
struct Window {
  std::vector<uint32_t> partition;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;

  /// A bigint column that grows with arrival. It orders peers, which stay peers; the whole row orders the rest.
  std::optional<uint32_t> arrival;
  /// On a partition column that is never NULL. A partition below it at the horizon is forgotten.
  std::optional<Frontier> closes;
  /// On the first column of `order`, which ascends and is never NULL. No row can come or go among
  /// those below it at the horizon, so of these only what later frames can read is kept.
  std::optional<Frontier> settles;

  void fields(auto& archive) { archive(partition, order, calls, arrival, closes, settles); }
};

/// The rows of each partition whose number in an order is above `offset` and at most `offset + limit`. Gives the input
/// columns, and if `numbered` that number as a bigint. Over append-only input it keeps no row beyond those.
struct TopN {
  std::vector<uint32_t> partition;
  std::vector<SortKey> order;
  WindowCall::Kind numbering = WindowCall::Kind::RowNumber;  ///< Or Rank or DenseRank.
  int64_t offset = 0;
  std::optional<int64_t> limit;
  bool numbered = false;
  std::optional<Frontier> closes;  ///< As in Window.

  void fields(auto& archive) { archive(partition, order, numbering, offset, limit, numbered, closes); }
};

/// Two rows match if their keys are equal, their ranges hold and the condition is true.
struct Join {
  enum class Kind : uint8_t {
    Inner,  ///< This and the next two give the left columns and then the right ones.
    Left,
    Full,
    Semi,  ///< This and the next give the left rows that have a match, or that have none.
    Anti,
    Mark,  ///< Gives every left row, and then whether it has a match, which is never NULL.
  };

  using Key = JoinKey;

  /// `left < right` or the like, on columns of one layout. Each side is kept in the order of its keys and then of its
  /// column in the first range, so the ranges on that column bound a search.
  struct Range {
    uint32_t left = 0;
    uint32_t right = 0;
    bool left_is_less = true;
    bool or_equal = false;

    void fields(auto& archive) { archive(left, right, left_is_less, or_equal); }
  };

  Kind kind = Kind::Inner;
  std::vector<Key> keys;
  std::vector<Range> ranges;
  std::optional<Expr> condition;  ///< Over the left columns and then the right ones.

  /// On a column of that input. A row below it at the horizon can neither change nor meet a change of the other input,
  /// so it is forgotten, and what it gave stays.
  std::optional<Frontier> left_expires;
  std::optional<Frontier> right_expires;

  void fields(auto& archive) { archive(kind, keys, ranges, condition, left_expires, right_expires); }
};

/// UNION ALL of any number of inputs, whose columns have the same layouts.
struct Union {
  void fields(auto& /*archive*/) {}
};

/// Gives each row as many times as a bigint column says, which is never NULL. Less than 1 is never.
struct Repeat {
  uint32_t count = 0;

  void fields(auto& archive) { archive(count); }
};

/// Gives the second input, in which each Reference with this id stands for the first input, computed once.
struct With {
  uint32_t id = 0;

  void fields(auto& archive) { archive(id); }
};

/// WITH RECURSIVE, in a plain SELECT. Gives the first input, and then the second again and again, with each Reference
/// with this id standing for the rows of the round before, until a round has none.
struct Recursive {
  uint32_t id = 0;
  bool distinct = false;  ///< A row that has been given is left out.

  void fields(auto& archive) { archive(id, distinct); }
};

/// Reads some columns of the rows that an enclosing With or Recursive names. Ids are unique within a plan.
struct Reference {
  uint32_t id = 0;
  std::vector<uint32_t> columns;

  void fields(auto& archive) { archive(id, columns); }
};

/// For each input row, runs set-returning functions in step, with NULLs for those that end early. Gives the input
/// columns, then each call's, and with `ordinality` last a bigint that counts from 1.
struct Expand {
  struct Call {
    Builtin<SetFunction> function;
    std::vector<uint32_t> arguments;

    void fields(auto& archive) { archive(function, arguments); }
  };

  std::vector<Call> calls;
  bool ordinality = false;

  void fields(auto& archive) { archive(calls, ordinality); }
};

struct Node {
  std::variant<Scan, Values, Filter, Project, Aggregate, Hold, Sort, Join, Union, Repeat, With, Recursive, Reference,
               Expand, Window, TopN, Match, Windows, WindowAggregate, TemporalJoin, LookupJoin, ClockFilter>
      op;
  std::vector<Node> inputs;
  Schema schema;
  Properties properties;

  void fields(auto& archive) { archive(op, inputs, schema, properties); }
};

template <class... Ops>
bool is_any_of(const Node& node) {
  return (std::holds_alternative<Ops>(node.op) || ...);
}

/// The relations that a plan scans, each once.
std::vector<RelationId> scanned_relations(const Node& root);

}  // namespace freshet::plan
