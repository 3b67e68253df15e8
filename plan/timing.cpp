#include "plan/timing.h"

#include <algorithm>

#include "common/overloaded.h"

namespace freshet::plan {

std::set<RelationId> watched_progress(const Node& root) {
  std::set<RelationId> ids;
  for (const Frontier& frontier : root.properties.frontiers) {
    walk(frontier.bound, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Watermark) ids.insert(part.index);
    });
  }
  for (const Node& input : root.inputs) ids.merge(watched_progress(input));
  return ids;
}

bool reads_clock(const Node& root) { return contains<ClockFilter>(root) || watched_progress(root).contains(kClockId); }

bool waits_for_watermark(const Node& root) {
  const Overloaded waits{[](const Hold& /*op*/) { return true; }, [](const Aggregate& op) { return op.final_only; },
                         [](const WindowAggregate& op) { return op.final_only; },
                         [](const Match& op) { return !op.absent.empty(); }, [](const auto& /*op*/) { return false; }};
  return std::visit(waits, root.op) || std::ranges::any_of(root.inputs, waits_for_watermark);
}

const Frontier* find_frontier(const Node& node, uint32_t column) {
  const auto found = std::ranges::find(node.properties.frontiers, column, &Frontier::column);
  return found != node.properties.frontiers.end() ? &*found : nullptr;
}

}  // namespace freshet::plan
