#pragma once

#include <vector>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Ordering takes time in the square of this.
inline constexpr size_t kMaxJoinedInputs = 250;

/// A tree of inner joins, with the filters and reorderings of columns among them, taken apart. Columns are numbered
/// as if the inputs lay side by side.
struct JoinGraph {
  /// Takes the tree below `root`, an inner join that has no keys or ranges yet.
  explicit JoinGraph(Node& root);

  size_t first_column(size_t input) const { return starts_[input]; }
  size_t end_column(size_t input) const { return starts_[input + 1]; }
  size_t input_of(uint32_t column) const;

  /// The inputs that `expr` reads, in order.
  std::vector<size_t> inputs_read(const Expr& expr) const;

  /// Projects the root's columns from `rows`, in which column c of the graph is at `places[c]`.
  Node finish(Node rows, const std::vector<uint32_t>& places) const;

  std::vector<Node> inputs;
  std::vector<Expr> terms;        ///< In the order in which the tree tested them.
  std::vector<uint32_t> outputs;  ///< What the root gave.

 private:
  std::vector<uint32_t> take(Node& node);
  std::vector<uint32_t> take_part(Node& node);

  std::vector<size_t> starts_ = {0};
};

bool is_inner_join(const Node& node);

}  // namespace freshet::planner
