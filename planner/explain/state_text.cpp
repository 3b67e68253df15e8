#include <fmt/core.h>

#include <algorithm>

#include "plan/reach.h"
#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"
#include "planner/explain/operator_text.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;

struct StateDescriber {
  const Node& node;
  const Texts& input;
  const Catalog& catalog;
  bool maintained;

  bool only_grows() const {
    return std::ranges::all_of(node.inputs, [](const Node& below) { return below.properties.append_only; });
  }

  /// For state that no frontier frees.
  std::string lifetime() const {
    return !maintained ? ", until the query ends" : only_grows() ? ", never freed" : ", freed only by deletes";
  }

  /// For state that `frontier` frees, if there is one. Its column is counted from `first`.
  std::string lifetime(const std::optional<plan::Frontier>& frontier, size_t first = 0) const {
    if (!frontier) return lifetime();
    return fmt::format(", freed when {} < {}", input[first + frontier->column],
                       expression_text(frontier->bound, {}, catalog));
  }

  /// What a group keeps besides its row.
  std::string values_text(const std::vector<AggregateCall>& calls) const {
    const auto has_call = [&](const auto& test) { return std::ranges::any_of(calls, test); };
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
    return values;
  }

  std::string operator()(const plan::Aggregate& op) const {
    const std::string values = values_text(op.calls);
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

  std::string operator()(const plan::Join& op) const {
    if (op.left_expires || op.right_expires) {
      return fmt::format("left rows{}; right rows{}", lifetime(op.left_expires),
                         lifetime(op.right_expires, node.inputs[0].schema.size()));
    }
    return (maintained ? "the rows of both inputs" : "the rows of the second input") + lifetime();
  }

  std::string operator()(const plan::With& /*op*/) const { return maintained ? "" : "the shared rows" + lifetime(); }

  std::string operator()(const plan::Recursive& op) const {
    return (op.distinct ? "every row given" : "the rows of one round") + lifetime();
  }

  std::string operator()(const plan::Window& op) const {
    if (!op.settles || !plan::reach_of(node)) return "every input row" + lifetime(op.closes);
    return fmt::format("the rows whose {} is not final, and in each partition what later frames read{}",
                       input[op.settles->column], lifetime(op.closes));
  }

  std::string operator()(const plan::TopN& op) const {
    if (!op.limit || !only_grows()) return "every input row" + lifetime(op.closes);
    return fmt::format("the first {} {}{}", static_cast<uint64_t>(op.offset) + static_cast<uint64_t>(*op.limit),
                       op.numbering == plan::WindowCall::Kind::RowNumber ? "by number" : "by rank, with ties",
                       op.partition.empty() ? "" : " in each partition" + lifetime(op.closes));
  }

  std::string operator()(const plan::Windows& op) const {
    if (op.windowing.kind != plan::Windowing::Kind::Session) return "";
    return "the rows of each session" + (op.windowing.frontier ? ", freed when it is final" : lifetime());
  }

  std::string operator()(const plan::WindowAggregate& op) const {
    const bool is_session = op.windowing.kind == plan::Windowing::Kind::Session;
    const std::string state =
        fmt::format("a row for each {}{}", is_session ? "session" : "group and slice", values_text(op.calls));
    if (!op.windowing.frontier) return state + lifetime();
    return fmt::format("{}, {} when {} final", state, op.final_only ? "emitted and freed" : "freed",
                       is_session ? "it is" : "its windows are");
  }

  std::string operator()(const plan::TemporalJoin& op) const {
    if (!op.left_frontier || !op.right_frontier) return "the left rows and every version" + lifetime();
    return fmt::format("left rows until {} is final on both sides; the versions that a later row may ask for",
                       input[op.left_time]);
  }

  std::string operator()(const plan::LookupJoin& /*op*/) const { return "the rows of the second input" + lifetime(); }

  std::string operator()(const plan::ClockFilter& /*op*/) const {
    return "the rows that will come or go, freed when they have";
  }

  std::string operator()(const plan::Match& op) const {
    if (!maintained) return "every input row" + lifetime();
    return fmt::format("the rows of undecided matches, at most {} for a key, freed {}", op.max_rows,
                       op.within ? "by their deadlines" : "when they are decided");
  }

  /// The others work row by row.
  std::string operator()(const auto& /*op*/) const { return ""; }
};

}  // namespace

std::string state_text(const Node& node, const Texts& input, const Catalog& catalog, bool maintained) {
  return std::visit(StateDescriber{node, input, catalog, maintained}, node.op);
}

}  // namespace freshet::planner
