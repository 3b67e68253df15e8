#pragma once

#include <vector>

#include "planner/algebra/aggregation.h"
#include "planner/binder/grouping_sets.h"
#include "planner/binder/scope.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {

/// Until they are computed, the calls of a SELECT stand in its expressions as columns numbered from these.
inline constexpr uint32_t kFirstAggregateColumn = 1U << 28;
inline constexpr uint32_t kFirstGroupingColumn = 2U << 28;
inline constexpr uint32_t kFirstWindowColumn = 3U << 28;

/// The keys and aggregates of one SELECT. Its expressions are first bound over the scope's row. Once all are bound,
/// regroup() restates each over the grouped row.
class Grouping {
 public:
  explicit Grouping(const Scope& scope) : scope_(scope) {}

  /// Gives its number, which is the same for equal keys.
  size_t add_key(Expr key, size_t position);

  /// Comes after the keys of GROUP BY.
  void use_sets(std::span<const KeySet> sets);

  /// Gives the column that stands for it.
  Expr add_aggregate(AggregateRequest request, size_t position);

  /// Likewise for a call of GROUPING.
  Expr add_grouping_call(std::vector<Typed> arguments, size_t position);

  /// Notes a direct argument of an ordered-set aggregate, which must have one value in each group.
  void add_direct_argument(Typed value) { direct_arguments_.push_back(std::move(value)); }

  bool has_aggregates() const { return !aggregates_.empty() || !grouping_calls_.empty(); }

  /// Throws if `value` has an aggregate or a window function in it.
  void refuse_calls(const Typed& value, std::string_view clause) const;

  /// Remembers where a column was named, for errors.
  void note_reference(uint32_t column, size_t position) { references_.push_back({column, position}); }

  /// Throws 42803 if `expr` reads a column that may differ within a group.
  void regroup(Expr& expr, size_t position);

  /// The same for a whole result column, where even a constant is NULL if it is a key that the set lacks.
  void regroup_result(Typed& column);

  /// The grouped rows of `input`, which has the scope's row.
  Node build(Node input) &&;

 private:
  struct Reference {
    uint32_t column;
    size_t position;
  };

  void check_direct_argument(Typed value);
  Expr missing_keys(std::span<const Typed> arguments) const;
  size_t find_key(const Expr& value) const;
  Expr key_column(size_t key) const;
  bool is_fixed_by_primary_key(uint32_t column) const;

  /// Of the first reference to `column` from `start` on.
  size_t position_of(uint32_t column, size_t start) const;

  const Scope& scope_;
  std::vector<GroupKey> keys_;
  size_t written_keys_ = 0;  // The rest depend on a primary key among these.
  size_t set_count_ = 1;
  std::vector<AggregateRequest> aggregates_;
  std::vector<std::vector<Typed>> grouping_calls_;
  std::vector<Typed> direct_arguments_;
  std::vector<Reference> references_;
};

}  // namespace freshet::planner
