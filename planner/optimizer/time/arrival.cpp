#include <algorithm>
#include <map>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

using Numbering = plan::WindowCall::Kind;

const Field kArrival{.name = "", .type = TypeId::Int64, .nullable = false};

/// Whether the result depends on the order of rows that tie.
bool tells_peers_apart(const plan::WindowCall& call) {
  using enum plan::WindowCall::Kind;
  if (call.kind == Rank || call.kind == DenseRank || call.kind == PercentRank || call.kind == CumeDist) return false;
  return call.kind != Aggregate || call.frame.unit == plan::Frame::Unit::Rows ||
         call.aggregate.kind == plan::AggregateCall::Kind::Collect;
}

/// A node "carries" the arrival once it has that as one more column, after its own. Each function says if it does.
class ArrivalThreader {
 public:
  explicit ArrivalThreader(const Catalog& catalog) : catalog_(catalog) {}

  /// Makes `node` carry the arrival if that is `wanted` and its rows have one.
  bool thread(Node& node, bool wanted) {
    const size_t width = node.schema.size();
    const bool carries = std::visit([&](auto& op) { return thread(op, node, wanted); }, node.op);
    if (wanted) return carries;
    node = first_columns(std::move(node), width);
    return false;
  }

 private:
  static uint32_t last_input_column(const Node& node) {
    return static_cast<uint32_t>(node.inputs[0].schema.size() - 1);
  }

  /// For an operator that gives the columns of its first input and then its own. `use` gets the arrival's column.
  bool pass(Node& node, bool wanted, const std::function<void(uint32_t)>& use = {}) {
    if (node.inputs.size() == 2) thread(node.inputs[1], false);
    const bool carries = thread(node.inputs[0], wanted);
    if (!carries) return false;
    const uint32_t arrival = last_input_column(node);
    for_each_input_column(node, [&](uint32_t& column) { column += column >= arrival ? 1 : 0; });
    if (use) use(arrival);
    node.schema.insert(node.schema.begin() + arrival, kArrival);
    node = move_to_end(std::move(node), arrival, 1);
    return carries;
  }

  bool stop(Node& node) {
    for (Node& input : node.inputs) thread(input, false);
    return false;
  }

  bool thread(plan::Scan& op, Node& node, bool wanted) {
    const std::optional<uint32_t> arrival = catalog_.find(op.relation)->arrival;
    if (!wanted || !arrival) return false;
    const auto place = static_cast<size_t>(std::ranges::find(op.columns, *arrival) - op.columns.begin());
    if (place == op.columns.size()) {
      op.columns.push_back(*arrival);
      node.schema.push_back(kArrival);
    } else {
      node = append_columns(std::move(node), {Expr::column(place, kArrival)});
    }
    return true;
  }

  bool thread(plan::Project& op, Node& node, bool wanted) {
    const bool carries = thread(node.inputs[0], wanted);
    if (!carries) return false;
    op.columns.push_back(Expr::column(last_input_column(node), kArrival));
    node.schema.push_back(kArrival);
    return carries;
  }

  /// Rows that come from no stream count as the earliest.
  bool thread(plan::Union& /*op*/, Node& node, bool wanted) {
    std::vector<Node*> lacking;
    for (Node& input : node.inputs) {
      if (!thread(input, wanted)) lacking.push_back(&input);
    }
    if (lacking.size() == node.inputs.size()) return false;
    for (Node* input : lacking) *input = append_columns(std::move(*input), {bigint(0)});
    node.schema.push_back(kArrival);
    return true;
  }

  /// Pruning takes the arrival out of shared rows again if no reader wants it.
  bool thread(plan::With& op, Node& node, bool wanted) {
    const auto column = static_cast<uint32_t>(node.inputs[0].schema.size());
    shared_[op.id] = {thread(node.inputs[0], true), column};
    const bool carries = thread(node.inputs[1], wanted);
    if (carries) node.schema.push_back(kArrival);
    return carries;
  }

  bool thread(plan::Reference& op, Node& node, bool wanted) {
    const auto found = shared_.find(op.id);
    if (!wanted || found == shared_.end() || !found->second.carries) return false;
    op.columns.push_back(found->second.column);
    node.schema.push_back(kArrival);
    return true;
  }

  bool thread(plan::Window& op, Node& node, bool wanted) {
    if (std::ranges::none_of(op.calls, tells_peers_apart)) return pass(node, wanted);
    return pass(node, true, [&](uint32_t arrival) { op.arrival = arrival; });
  }

  bool thread(plan::TopN& op, Node& node, bool wanted) {
    if (op.numbering != Numbering::RowNumber) return pass(node, wanted);
    return pass(node, true, [&](uint32_t arrival) { break_ties(op.order, arrival); });
  }

  /// A match arrives with its last row.
  bool thread(plan::Match& op, Node& node, bool wanted) {
    const bool carries = thread(node.inputs[0], true);
    if (!carries) return false;
    op.arrival = last_input_column(node);
    if (!wanted) return false;
    const Field last{.type = TypeId::Int64};
    op.measures.push_back(Expr::column(op.slots.size(), last));
    op.slots.push_back({.type = last.type, .column = *op.arrival});
    std::vector<Expr> columns = columns_of(node.schema);
    columns.push_back(coalesce(Expr::column(columns.size(), last), bigint(0)));
    node.schema.push_back(last);
    node = project(std::move(node), std::move(columns));
    return carries;
  }

  bool thread(plan::Join& op, Node& node, bool wanted) {
    using enum plan::Join::Kind;
    return op.kind == Semi || op.kind == Anti || op.kind == Mark ? pass(node, wanted) : stop(node);
  }

  bool thread(plan::Values& /*op*/, Node& node, bool /*wanted*/) { return stop(node); }
  bool thread(plan::Aggregate& /*op*/, Node& node, bool /*wanted*/) { return stop(node); }
  bool thread(plan::WindowAggregate& /*op*/, Node& node, bool /*wanted*/) { return stop(node); }
  bool thread(plan::Recursive& /*op*/, Node& node, bool /*wanted*/) { return stop(node); }
  bool thread(plan::Sort& /*op*/, Node& node, bool /*wanted*/) { return stop(node); }
  bool thread(auto& /*op*/, Node& node, bool wanted) { return pass(node, wanted); }

  struct Shared {
    bool carries = false;
    uint32_t column = 0;
  };

  const Catalog& catalog_;
  std::map<uint32_t, Shared> shared_;
};

}  // namespace

void break_ties(std::vector<plan::SortKey>& order, uint32_t arrival) {
  const bool descending = !order.empty() && order[0].descending;
  order.push_back({arrival, descending, descending});
}

bool thread_arrival(Node& root, const Catalog& catalog, Lifetime lifetime) {
  return ArrivalThreader(catalog).thread(root, lifetime == Lifetime::Maintained);
}

}  // namespace freshet::planner
