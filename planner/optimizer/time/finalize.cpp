#include "planner/optimizer/properties/frontiers.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// Each takes a pass or two over the plan.
constexpr size_t kMostTried = 8;

/// Collects the `final_only` of the aggregates whose rows change, inputs first. It passes only through operators whose
/// result does not depend on when their input comes.
void find_candidates(Node& node, std::vector<bool*>& found) {
  auto* groups = as<plan::Aggregate>(node);
  auto* windows = as<plan::WindowAggregate>(node);
  const bool is_timeless = groups != nullptr || windows != nullptr || as<plan::Filter>(node) != nullptr ||
                           as<plan::Project>(node) != nullptr || as<plan::Join>(node) != nullptr ||
                           as<plan::Union>(node) != nullptr || as<plan::TopN>(node) != nullptr;
  if (!is_timeless || node.properties.append_only) return;
  for (Node& input : node.inputs) find_candidates(input, found);
  if (groups != nullptr && groups->closes) found.push_back(&groups->final_only);
  if (windows != nullptr && windows->windowing.frontier) found.push_back(&windows->final_only);
}

/// For each kind of state, whether a frontier frees it.
std::vector<bool> clean_ups(Node& rows) {
  std::vector<bool> freed;
  bottom_up(rows, [&](const Node& node) {
    if (const auto* groups = as<plan::Aggregate>(node)) freed.push_back(groups->closes.has_value());
    if (const auto* windows = as<plan::WindowAggregate>(node)) freed.push_back(windows->windowing.frontier.has_value());
    if (const auto* top = as<plan::TopN>(node)) freed.push_back(top->closes.has_value());
    if (const auto* join = as<plan::Join>(node))
      freed.insert(freed.end(), {join->left_expires.has_value(), join->right_expires.has_value()});
  });
  return freed;
}

}  // namespace

void finalize_below_hold(Node& root, const std::function<void()>& derive) {
  Node* top = &root;
  while (as<plan::Project>(*top) != nullptr || as<plan::Filter>(*top) != nullptr) top = top->inputs.data();
  const auto* hold = as<plan::Hold>(*top);
  if (hold == nullptr || hold->until != plan::Hold::Until::Horizon) return;
  Node& held = top->inputs[0];
  std::vector<bool*> candidates;
  find_candidates(held, candidates);
  candidates.resize(std::min(candidates.size(), kMostTried));
  const std::vector<bool> freed = clean_ups(held);
  for (bool* final_only : candidates) {
    *final_only = true;
    derive();
    if (bound_of(hold->frontier.column, held.properties.frontiers) == hold->frontier.bound &&
        std::ranges::equal(clean_ups(held), freed, std::greater_equal()))
      continue;
    *final_only = false;
    derive();
  }
}

}  // namespace freshet::planner
