#include "plan/forgetting.h"

#include "common/overloaded.h"

namespace freshet::plan {

bool can_forget(const Node& node) {
  const auto only_grows = [&](size_t input) { return node.inputs[input].properties.append_only; };
  return std::visit(
      Overloaded{[&](const Aggregate& op) { return op.key_count > 0 && !op.closes && only_grows(0); },
                 [&](const Join& /*op*/) { return only_grows(0) && only_grows(1); },
                 [&](const TemporalJoin& /*op*/) { return only_grows(0); },
                 [&](const Window& op) { return !op.partition.empty() && only_grows(0); },
                 [&](const TopN& op) { return !op.partition.empty() && only_grows(0); },
                 [&](const Match& op) { return !op.partition.empty(); }, [](const auto& /*op*/) { return false; }},
      node.op);
}

}  // namespace freshet::plan
