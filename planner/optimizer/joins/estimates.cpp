#include "planner/optimizer/joins/estimates.h"

#include <algorithm>
#include <numeric>

#include "planner/optimizer/conditions/comparison.h"

namespace freshet::planner {
namespace {

constexpr double kEqualShare = 0.02;
constexpr double kRangeShare = 0.3;
constexpr double kOtherShare = 0.5;
constexpr double kRowsInGroup = 10;

}  // namespace

double selectivity(const Expr& condition) {
  if (const std::optional<Comparison> test = as_comparison(condition)) {
    return test->is_equality() ? kEqualShare : kRangeShare;
  }
  if (condition.kind != Expr::Kind::And && condition.kind != Expr::Kind::Or) return kOtherShare;
  const bool all = condition.kind == Expr::Kind::And;
  double product = 1;
  for (const Expr& part : condition.arguments) product *= all ? selectivity(part) : 1 - selectivity(part);
  return all ? product : 1 - product;
}

double estimate_rows(const Node& node, std::span<const double> inputs) {
  if (std::ranges::any_of(node.properties.keys, [](const auto& key) { return key.empty(); })) return 1;
  const double rows = std::visit(
      Overloaded{
          [&](const plan::Values& op) { return static_cast<double>(op.rows.size()); },
          [&](const plan::Filter& op) { return inputs[0] * selectivity(op.condition); },
          [&](const plan::Aggregate&) { return inputs[0] / kRowsInGroup; },
          [&](const plan::TopN&) { return inputs[0] / kRowsInGroup; },
          [&](const plan::Sort& op) { return op.limit ? std::min(inputs[0], kRowsInGroup) : inputs[0]; },
          [&](const plan::Join& op) {
            const bool filters = op.kind == plan::Join::Kind::Semi || op.kind == plan::Join::Kind::Anti;
            return op.kind == plan::Join::Kind::Full ? inputs[0] + inputs[1] : inputs[0] * (filters ? kOtherShare : 1);
          },
          [&](const plan::Union&) { return std::accumulate(inputs.begin(), inputs.end(), 0.0); },
          [&](const plan::With&) { return inputs[1]; },
          [&](const plan::Expand&) { return inputs[0] * kRowsInGroup; },
          [&](const plan::Recursive&) { return kAssumedRows; },
          [&](const auto&) { return inputs.empty() ? kAssumedRows : inputs[0]; },
      },
      node.op);
  return std::max(rows, 1.0);
}

}  // namespace freshet::planner
