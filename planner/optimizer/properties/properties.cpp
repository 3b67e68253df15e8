#include "planner/optimizer/properties/properties.h"

#include <algorithm>
#include <map>

#include "functions/registry.h"
#include "planner/optimizer/properties/frontiers.h"
#include "planner/optimizer/properties/keys.h"
#include "planner/optimizer/properties/nullability.h"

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
  if (!relation.event_time) return {};
  const uint32_t column = relation.event_time->column;
  const Type type = relation.columns[column].type.id;
  return {{column, {.kind = Expr::Kind::Watermark, .type = type, .nullable = false, .index = relation.id}}};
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
    op.closes = choose_frontier(node.inputs[0], op.key_count, Grain::Finest);

    Properties result{.append_only = op.final_only || (op.calls.empty() && input().append_only)};
    for (const Frontier& frontier : input().frontiers) {
      // A group that waits for one column to close may come out behind the frontier of another.
      const bool holds =
          op.final_only ? op.closes && op.closes->column == frontier.column : frontier.column < op.key_count;
      if (holds) result.frontiers.push_back(frontier);
    }
    return result;
  }

  Properties operator()(const plan::Hold& op) const {
    return {.append_only = input().append_only || op.until == plan::Hold::Until::Horizon, .frontiers = {op.frontier}};
  }

  /// A change on one side meets rows of any age on the other, unless a key ties their times together.
  Properties operator()(const Join& op) const {
    const bool only_matches = op.kind == Join::Kind::Inner || op.kind == Join::Kind::Semi;
    Properties result{.append_only = only_matches && input(0).append_only && input(1).append_only};
    const auto width = static_cast<uint32_t>(node.inputs[0].schema.size());
    const auto add = [&](uint32_t column, const Expr& bound) {
      if (!bound_of(column, result.frontiers)) result.frontiers.push_back({column, bound});
    };
    for (const Join::Key& key : op.keys) {
      const std::optional<Expr> bound =
          lesser_bound(bound_of(key.left, input(0).frontiers), bound_of(key.right, input(1).frontiers));
      if (!bound || op.kind == Join::Kind::Full) continue;
      add(key.left, *bound);
      if (op.kind == Join::Kind::Inner) add(width + key.right, *bound);
    }
    return result;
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
    return of_partitions(op.partition);
  }

  Properties operator()(const plan::TopN& op) const { return of_partitions(op.partition); }

  /// A new row may change any other in its partition.
  Properties of_partitions(const std::vector<uint32_t>& partition) const {
    Properties result{.frontiers = input().frontiers};
    std::erase_if(result.frontiers, [&](const Frontier& f) { return std::ranges::count(partition, f.column) == 0; });
    return result;
  }

  Properties operator()(const auto& /*op*/) const { return {}; }
  Properties operator()(const plan::With& /*op*/) const { return input(1); }
  Properties operator()(const plan::Recursive& /*op*/) const { return {}; }
  Properties operator()(const plan::Filter& /*op*/) const { return input(); }
  Properties operator()(const plan::Sort& /*op*/) const { return input(); }
  Properties operator()(const plan::Repeat& /*op*/) const { return input(); }
  Properties operator()(const plan::Expand& /*op*/) const { return input(); }
};

void derive(Node& node, const Catalog& catalog, Lifetime lifetime, std::map<uint32_t, const Node*>& shared) {
  if (const auto* op = as<plan::With>(node)) shared[op->id] = node.inputs.data();
  for (Node& input : node.inputs) derive(input, catalog, lifetime, shared);
  derive_nullability(node);
  node.properties = std::visit(Derivation{catalog, lifetime, shared, node}, node.op);
  if (!node.inputs.empty()) node.properties.keys = keys_of(node);
  if (lifetime == Lifetime::Once) {
    node.properties.append_only = true;
    node.properties.frontiers.clear();
  }
}

}  // namespace

void derive_properties(Node& root, const Catalog& catalog, Lifetime lifetime) {
  std::map<uint32_t, const Node*> shared;
  derive(root, catalog, lifetime, shared);
}

}  // namespace freshet::planner
