#include <fmt/core.h>

#include <algorithm>

#include "planner/algebra/nodes.h"
#include "planner/explain/operator_text.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;

struct StateDescriber {
  const Node& node;
  const Texts& input;
  bool maintained;

  bool only_grows() const {
    return std::ranges::all_of(node.inputs, [](const Node& below) { return below.properties.append_only; });
  }

  /// For state that no frontier frees.
  std::string lifetime() const {
    return !maintained ? ", until the query ends" : only_grows() ? ", never freed" : ", freed only by deletes";
  }

  std::string operator()(const plan::Aggregate& op) const {
    const auto has_call = [&](const auto& test) { return std::ranges::any_of(op.calls, test); };
    std::string values;
    if (!only_grows() && has_call([](const AggregateCall& call) {
          return call.kind == AggregateCall::Kind::Min || call.kind == AggregateCall::Kind::Max;
        })) {
      values += " and each distinct value under min or max";
    }
    if (has_call(&AggregateCall::distinct)) values += " and each value under DISTINCT";
    if (has_call([](const AggregateCall& call) { return call.kind == AggregateCall::Kind::Collect; })) {
      values += " and every collected value";
    }
    const std::string state = (op.key_count == 0 ? "one row" : "a row for each group") + values;
    if (op.closes) {
      return fmt::format("{}, {} when {} is final", state, op.final_only ? "emitted and freed" : "freed",
                         input[op.closes->column]);
    }
    return maintained && op.key_count == 0 && values.empty() ? state : state + lifetime();
  }

  std::string operator()(const plan::Hold& op) const {
    return fmt::format("the net change of each row, emitted and freed when {} is {}", input[op.frontier.column],
                       op.until == plan::Hold::Until::Horizon ? "final" : "complete");
  }

  std::string operator()(const plan::Sort& op) const { return op.keys.empty() ? "" : "the rows to sort" + lifetime(); }

  std::string operator()(const plan::Join& /*op*/) const {
    return (maintained ? "the rows of both inputs" : "the rows of the second input") + lifetime();
  }

  std::string operator()(const plan::With& /*op*/) const { return maintained ? "" : "the shared rows" + lifetime(); }

  std::string operator()(const plan::Recursive& op) const {
    return (op.distinct ? "every row given" : "the rows of one round") + lifetime();
  }

  std::string operator()(const plan::Window& /*op*/) const { return "every input row" + lifetime(); }

  std::string operator()(const plan::TopN& op) const {
    if (!op.limit || !only_grows()) return "every input row" + lifetime();
    return fmt::format("the first {} {}{}", static_cast<uint64_t>(op.offset) + static_cast<uint64_t>(*op.limit),
                       op.numbering == plan::WindowCall::Kind::RowNumber ? "by number" : "by rank, with ties",
                       op.partition.empty() ? "" : " in each partition" + lifetime());
  }

  /// The others work row by row.
  std::string operator()(const auto& /*op*/) const { return ""; }
};

}  // namespace

std::string state_text(const Node& node, const Texts& input, bool maintained) {
  return std::visit(StateDescriber{node, input, maintained}, node.op);
}

}  // namespace freshet::planner
