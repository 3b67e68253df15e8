#include "planner/optimizer/properties/properties.h"

#include <algorithm>
#include <map>

#include "functions/registry.h"
#include "plan/evaluate.h"
#include "planner/algebra/shapes.h"
#include "planner/optimizer/properties/implied.h"
#include "planner/optimizer/properties/keys.h"
#include "planner/optimizer/properties/matches.h"
#include "planner/optimizer/properties/nullability.h"
#include "planner/windows/windowing.h"

namespace freshet::planner {
namespace {

using plan::Frontier;
using plan::Join;
using plan::Properties;

/// The smallest accumulator that computes the same as the call's and can take the input.
void choose_accumulator(plan::AggregateCall& call, bool append_only) {
  if (call.accumulator.entry == nullptr) return;
  const Accumulator& current = *call.accumulator.entry;
  const Accumulator* best = nullptr;
  for (const Accumulator* candidate : find_accumulators(current.name)) {
    if (candidate->parameter != current.parameter || !(append_only || candidate->invertible)) continue;
    if (best == nullptr || candidate->state_size < best->state_size) best = candidate;
  }
  if (best == nullptr) throw Error(sqlstate::kInternalError, current.name + " has no invertible accumulator");
  call.accumulator = {best};
}

/// The frontiers that are left when only `columns` are read.
std::vector<Frontier> frontiers_among(const std::vector<Frontier>& frontiers, const std::vector<uint32_t>& columns) {
  std::vector<Frontier> result;
  for (uint32_t i = 0; i < columns.size(); ++i) {
    if (std::optional<Expr> bound = bound_of(columns[i], frontiers)) result.push_back({i, std::move(*bound)});
  }
  return result;
}

std::vector<Frontier> frontiers_of(const Relation& relation) {
  if (relation.query) return relation.query->properties.frontiers;
  // The rows of a table change at any age. Only the stream of its versions has its event time.
  if (relation.kind != RelationKind::Stream) return {};
  Frontiers frontiers;
  const auto add = [&](uint32_t column, RelationId id) {
    add_frontier(frontiers, column, watermark_of(id, relation.columns[column].type.id));
  };
  if (relation.event_time) add(relation.event_time->column, relation.id);
  if (relation.processing_time) add(*relation.processing_time, plan::kClockId);
  return frontiers;
}

/// Whether a column holds one number, which is not negative.
bool is_count(const Node& node, uint32_t column) {
  if (as<plan::Filter>(node) != nullptr || as<plan::Window>(node) != nullptr) {
    return column < node.inputs[0].schema.size() && is_count(node.inputs[0], column);
  }
  const auto* projection = as<plan::Project>(node);
  if (projection == nullptr) return false;
  const Expr& value = projection->columns[column];
  if (value.kind == Expr::Kind::Column) return is_count(node.inputs[0], value.index);
  return value.kind == Expr::Kind::Constant && !value.value.is_null() &&
         plan::evaluate(convert(value, TypeId::Int64)).as<int64_t>() >= 0;
}

/// Whether no row bears on the result of one that comes before its peers.
bool looks_only_back(const plan::WindowCall& call, const Node& input) {
  using enum plan::WindowCall::Kind;
  if (call.kind == RowNumber || call.kind == Rank || call.kind == DenseRank) return true;
  if (call.kind == Lag) return call.arguments.size() == 1 || is_count(input, call.arguments[1]);
  if (call.kind == PercentRank || call.kind == CumeDist || call.kind == Ntile || call.kind == Lead) return false;
  return call.frame.end.kind <= plan::Frame::Edge::Kind::CurrentRow;
}

/// Gives the properties of a node in a view. The keys of one that has inputs are derived apart.
struct Derivation {
  const Catalog& catalog;
  Lifetime lifetime;
  const std::map<uint32_t, const Node*>& shared;
  Node& node;

  const Properties& input(size_t index = 0) const { return node.inputs[index].properties; }

  Properties operator()(const plan::Scan& op) const {
    const RelationPtr relation = catalog.find(op.relation);
    return {relation->query ? relation->query->properties.append_only : relation->kind == RelationKind::Stream,
            keys_of(op, *relation, lifetime), frontiers_among(frontiers_of(*relation), op.columns)};
  }

  Properties operator()(const plan::Values& op) const {
    return {.append_only = true, .keys = std::vector<Key>(op.rows.size() <= 1 ? 1 : 0)};
  }

  Properties operator()(const plan::Reference& op) const {
    const auto found = shared.find(op.id);
    for (size_t i = 0; i < op.columns.size(); ++i) {
      node.schema[i].nullable = found == shared.end() || found->second->schema[op.columns[i]].nullable;
    }
    if (found == shared.end()) return {};
    const Properties& rows = found->second->properties;
    return {rows.append_only, keys_among(rows.keys, op.columns), frontiers_among(rows.frontiers, op.columns)};
  }

  Properties operator()(const plan::Project& op) const {
    Properties result{.append_only = input().append_only};
    for (uint32_t i = 0; i < op.columns.size(); ++i) {
      if (std::optional<Expr> bound = bound_of(op.columns[i], input().frontiers)) {
        result.frontiers.push_back({i, std::move(*bound)});
      }
    }
    return result;
  }

  Properties operator()(plan::Aggregate& op) const {
    for (plan::AggregateCall& call : op.calls) choose_accumulator(call, input().append_only);
    op.final_only |= lifetime == Lifetime::Once;
    op.closes = choose_frontier(node.inputs[0], positions_from(0, op.key_count), Grain::Finest);

    Properties result{.append_only = op.final_only || (op.calls.empty() && input().append_only)};
    for (const Frontier& frontier : input().frontiers) {
      // A group that waits for one column to close may come out behind the frontier of another.
      const bool holds =
          op.final_only ? op.closes && op.closes->column == frontier.column : frontier.column < op.key_count;
      if (holds) result.frontiers.push_back(frontier);
    }
    result.frontiers = implied_by(node, std::move(result.frontiers));
    return result;
  }

  Properties operator()(const plan::Hold& op) const {
    return {.append_only = input().append_only || op.until == plan::Hold::Until::Horizon,
            .frontiers = implied_by(node.inputs[0], {op.frontier})};
  }

  /// A change on one side meets rows of any age on the other, unless a key or a range ties their times together.
  Properties operator()(Join& op) const {
    const bool only_matches = op.kind == Join::Kind::Inner || op.kind == Join::Kind::Semi;
    Properties result{.append_only = only_matches && input(0).append_only && input(1).append_only};
    const auto unsettled = [&](size_t side, std::optional<Frontier>& expires) {
      const Frontiers other = implied_by(node.inputs[1 - side], input(1 - side).frontiers);
      const Frontiers reach = across_join(node, side, other);
      Frontiers frontiers = frontiers_within(node.inputs[side], reach);
      // A row that never changes, and never shows alone, can go by a time that has no frontier of its own.
      const bool goes_by_any = frontiers.empty() && op.kind == Join::Kind::Inner && input(side).append_only;
      const Frontiers& limits = goes_by_any ? reach : frontiers;
      expires = limits.empty() ? std::nullopt : std::optional(limits[0]);
      return frontiers;
    };
    result.frontiers = unsettled(0, op.left_expires);
    const auto width = static_cast<uint32_t>(node.inputs[0].schema.size());
    for (auto& [column, bound] : unsettled(1, op.right_expires)) {
      if (op.kind <= Join::Kind::Full) result.frontiers.push_back({width + column, std::move(bound)});
    }
    return result;
  }

  /// A new version changes the results of the left rows from its time on.
  Properties operator()(plan::TemporalJoin& op) const {
    const auto frontier = [&](size_t side, uint32_t column) -> std::optional<Frontier> {
      std::optional<Expr> bound = bound_of(column, input(side).frontiers);
      return bound ? std::optional(Frontier{column, std::move(*bound)}) : std::nullopt;
    };
    op.left_frontier = frontier(0, op.left_time);
    op.right_frontier = frontier(1, op.right_time);
    if (!op.left_frontier || !op.right_frontier) return {};
    Expr reach = convert(op.right_frontier->bound, op.left_frontier->bound.type.id);
    return {.frontiers = frontiers_within(node.inputs[0], {{op.left_time, std::move(reach)}})};
  }

  Properties operator()(plan::Match& op) const {
    op.frontier = op.time ? frontier_on(node.inputs[0], *op.time) : std::nullopt;
    // Any watermark tells when the input has ended. The clock never does.
    for (const Frontier& frontier : input().frontiers) {
      if (op.order.empty() && !op.frontier && frontier.bound != watermark_of(plan::kClockId, frontier.bound.type.id)) {
        op.frontier = frontier;
      }
    }
    return {.append_only = true, .frontiers = match_frontiers(op, node.inputs[0].schema)};
  }

  Properties operator()(plan::Windows& /*op*/) const { return derive_window_properties(node, lifetime); }

  Properties operator()(plan::WindowAggregate& op) const {
    for (plan::AggregateCall& call : op.calls) choose_accumulator(call, input().append_only);
    return derive_window_properties(node, lifetime);
  }

  Properties operator()(const plan::Union& /*op*/) const {
    Properties result{
        .append_only = std::ranges::all_of(node.inputs, [](const Node& part) { return part.properties.append_only; })};
    for (const Frontier& frontier : input().frontiers) {
      std::optional<Expr> bound = frontier.bound;
      for (const Node& part : node.inputs) {
        bound = lesser_bound(std::move(bound), bound_of(frontier.column, part.properties.frontiers));
      }
      if (bound) result.frontiers.push_back({frontier.column, std::move(*bound)});
    }
    return result;
  }

  /// Frames shrink as they move, even over input that only grows.
  Properties operator()(plan::Window& op) const {
    for (plan::WindowCall& call : op.calls) choose_accumulator(call.aggregate, false);
    op.closes = choose_frontier(node.inputs[0], op.partition, Grain::Finest);
    const std::optional<Frontier> time = time_of(op.order);
    op.settles = time;
    const auto looks_back = [&](const plan::WindowCall& call) { return looks_only_back(call, node.inputs[0]); };
    return of_partitions(op.partition, std::ranges::all_of(op.calls, looks_back) ? time : std::nullopt);
  }

  Properties operator()(plan::TopN& op) const {
    op.closes = choose_frontier(node.inputs[0], op.partition, Grain::Finest);
    return of_partitions(op.partition, time_of(op.order));
  }

  /// The frontier of the first key, if that ascends.
  std::optional<Frontier> time_of(const std::vector<plan::SortKey>& order) const {
    return order.empty() || order[0].descending ? std::nullopt : frontier_on(node.inputs[0], order[0].column);
  }

  /// A new row may change any other in its partition, or with `time` only those that are not before it.
  Properties of_partitions(const std::vector<uint32_t>& partition, const std::optional<Frontier>& time) const {
    Frontiers reach = input().frontiers;
    std::erase_if(reach, [&](const Frontier& f) { return std::ranges::count(partition, f.column) == 0; });
    if (time) reach.insert(reach.begin(), *time);
    Properties result;
    for (auto& [column, bound] : implied_by(node.inputs[0], std::move(reach))) {
      add_frontier(result.frontiers, column, std::move(bound));
    }
    return result;
  }

  Properties operator()(const plan::LookupJoin& /*op*/) const { return input(); }
  Properties operator()(const plan::ClockFilter& /*op*/) const { return {}; }
  Properties operator()(const plan::With& /*op*/) const { return input(1); }
  Properties operator()(const plan::Recursive& /*op*/) const { return {}; }
  Properties operator()(const plan::Filter& /*op*/) const { return input(); }
  Properties operator()(const plan::Sort& /*op*/) const { return input(); }
  Properties operator()(const plan::Repeat& /*op*/) const { return input(); }
  Properties operator()(const plan::Expand& /*op*/) const { return input(); }
};

void derive(Node& node, const Catalog& catalog, Lifetime lifetime, bool forgets,
            std::map<uint32_t, const Node*>& shared) {
  if (const auto* op = as<plan::With>(node)) shared[op->id] = node.inputs.data();
  for (Node& input : node.inputs) derive(input, catalog, lifetime, forgets, shared);
  derive_nullability(node);
  node.properties = std::visit(Derivation{catalog, lifetime, shared, node}, node.op);
  if (!node.inputs.empty()) node.properties.keys = keys_of(node, forgets);
  if (lifetime == Lifetime::Once) {
    node.properties.append_only = true;
    node.properties.frontiers.clear();
  }
}

}  // namespace

void derive_properties(Node& root, const Catalog& catalog, Lifetime lifetime, bool forgets) {
  std::map<uint32_t, const Node*> shared;
  derive(root, catalog, lifetime, forgets, shared);
}

}  // namespace freshet::planner
