#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// A call of an aggregate whose columns are positions in `inputs`.
struct AggregateRequest {
  plan::AggregateCall call;
  std::vector<Expr> inputs;

  Field result() const;
  bool operator==(const AggregateRequest&) const = default;
};

/// The columns of a projection that feeds an operator, each once.
class InputColumns {
 public:
  explicit InputColumns(std::vector<Expr> first) : columns_(std::move(first)) {}

  uint32_t add(const Expr& value);

  /// The call, over these columns.
  plan::AggregateCall add(const AggregateRequest& request);

  std::vector<Expr> take() && { return std::move(columns_); }

 private:
  std::vector<Expr> columns_;
};

struct GroupKey {
  Expr value;
  std::string sets;  ///< For each grouping set, '1' if it has this key and '0' if not.

  bool in_every_set() const { return sets.find('0') == std::string::npos; }

  /// Whether the set whose number is `set` has this key.
  Expr in_set(Expr set) const;
};

/// Gives a row for each group of each set: the aggregates, the number of the set from 0, and the keys.
Node group_rows(Node input, std::span<const GroupKey> keys, size_t set_count,
                std::span<const AggregateRequest> requests);

}  // namespace freshet::planner
