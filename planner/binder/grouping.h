#pragma once

#include <vector>

#include "planner/algebra/aggregation.h"
#include "planner/binder/scope.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {

/// The most columns of a result, and the most keys and aggregates of a GROUP BY.
inline constexpr size_t kMaxResultColumns = 1664;

/// The keys and aggregates of one SELECT. Its expressions are first bound over the scope's row, where columns past the
/// end stand for the aggregates. Once all are bound, regroup() restates each over the grouped row.
class Grouping {
 public:
  explicit Grouping(const Scope& scope) : scope_(scope) {}

  void add_key(Expr key, size_t position);

  /// Gives the column that stands for it.
  Expr add_aggregate(AggregateRequest request, size_t position);

  bool has_aggregates() const { return !aggregates_.empty(); }

  /// Throws 42803 if `value` has an aggregate in it.
  void refuse_aggregates(const Typed& value, std::string_view clause) const;

  /// Remembers where a column was named, for errors.
  void note_reference(uint32_t column, size_t position) { references_.push_back({column, position}); }

  /// Throws 42803 if `value` reads a column that may differ within a group.
  void regroup(Typed& value) { regroup(value.expr, value.position); }

  /// The grouped rows of `input`, which has the scope's row.
  Node build(Node input) &&;

 private:
  struct Reference {
    uint32_t column;
    size_t position;
  };

  void regroup(Expr& expr, size_t position);
  bool is_fixed_by_primary_key(uint32_t column) const;

  /// Of the first reference to `column` from `start` on.
  size_t position_of(uint32_t column, size_t start) const;

  const Scope& scope_;
  std::vector<Expr> keys_;
  std::vector<AggregateRequest> aggregates_;
  std::vector<Reference> references_;
};

}  // namespace freshet::planner
