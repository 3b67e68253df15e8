#pragma once

// Physical plans: what the planner hands to the executor, and what a checkpoint stores of a view.
// Members, enumerators and alternatives are stored by position: add at the end.

#include <optional>
#include <variant>
#include <vector>

#include "plan/expr.h"

namespace freshet::plan {

/// The least value that a column can hold in any change still to come: an expression over Watermark leaves, of a
/// timestamp type. Rows below it are complete. With each leaf at its relation's horizon, that is final.
struct Frontier {
  uint32_t column = 0;
  Expr bound;

  void fields(auto& archive) { archive(column, bound); }
};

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
  /// In a plain SELECT: values, with no columns in them, for all of the relation's `key`, each of its column's
  /// layout. Only rows with that key are read; a NULL value finds those with NULL there.
  std::vector<Expr> key;

  void fields(auto& archive) { archive(relation, columns, key); }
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

struct AggregateCall {
  enum class Kind : uint8_t { Accumulate, Min, Max };

  Kind kind = Kind::Accumulate;
  std::optional<uint32_t> argument;  ///< An input column, whose NULLs are skipped. None for count(*).
  Builtin<Accumulator> accumulator;  ///< Invertible unless the input is append-only.

  bool operator==(const AggregateCall&) const = default;
  void fields(auto& archive) { archive(kind, argument, accumulator); }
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

struct SortKey {
  uint32_t column = 0;
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
  void fields(auto& archive) { archive(column, descending, nulls_first); }
};

/// ORDER BY, LIMIT and OFFSET of a plain SELECT, any of which may be absent. Filter and Project keep the order.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<Expr> limit;  ///< Both are bigints that read no column. NULL is the same as none.
  std::optional<Expr> offset;

  void fields(auto& archive) { archive(keys, limit, offset); }
};

struct Node {
  std::variant<Scan, Values, Filter, Project, Aggregate, Hold, Sort> op;
  std::vector<Node> inputs;
  Schema schema;
  Properties properties;

  void fields(auto& archive) { archive(op, inputs, schema, properties); }
};

/// The relations that a plan scans, each once.
std::vector<RelationId> scanned_relations(const Node& root);

}  // namespace freshet::plan
