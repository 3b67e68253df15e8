#include <algorithm>

#include "plan/evaluate.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/rewrites.h"
#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

bool is_numbering(const plan::WindowCall& call) {
  using enum plan::WindowCall::Kind;
  return call.kind == RowNumber || call.kind == Rank || call.kind == DenseRank;
}

/// The numbers above `offset` and up to `last`.
struct Numbers {
  int64_t offset = 0;
  std::optional<int64_t> last;

  /// False if `term` does not compare `column` with a constant.
  bool narrow(const Expr& term, size_t column) {
    const std::optional<Comparison> test = as_restriction(term);
    if (!test || test->left->index != column || test->right->kind != Expr::Kind::Constant) return false;
    const Value bound = plan::evaluate(convert(*test->right, TypeId::Int64));
    if (bound.is_null()) return false;
    const int64_t number = std::max<int64_t>(bound.as<int64_t>(), 0);
    if (!test->left_is_less()) offset = std::max(offset, test->is_strict() ? number : number - 1);
    if (test->left_is_less() || test->is_equality()) {
      last = std::min(last.value_or(number), test->is_strict() ? number - 1 : number);
    }
    return true;
  }
};

void use_top_n(Node& node) {
  const auto* selection = as<plan::Filter>(node);
  const auto* op = selection != nullptr ? as<plan::Window>(node.inputs[0]) : nullptr;
  if (op == nullptr || op->calls.size() != 1 || !is_numbering(op->calls[0])) return;

  Numbers numbers;
  std::vector<Expr> others;
  for (Expr& term : conjuncts(selection->condition)) {
    if (!numbers.narrow(term, node.schema.size() - 1)) others.push_back(std::move(term));
  }
  if (!numbers.last) return;
  if (*numbers.last <= numbers.offset) {
    node = no_rows(std::move(node.schema));
    return;
  }
  plan::TopN top{op->partition, op->order, op->calls[0].kind, numbers.offset, *numbers.last - numbers.offset, true};
  if (op->arrival && top.numbering == plan::WindowCall::Kind::RowNumber) break_ties(top.order, *op->arrival);
  node = filter(top_n(std::move(node.inputs[0].inputs[0]), std::move(top)), conjunction(std::move(others)));
}

}  // namespace

void find_top_n(Node& root) { bottom_up(root, use_top_n); }

}  // namespace freshet::planner
