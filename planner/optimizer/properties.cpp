#include "planner/optimizer/properties.h"

#include <algorithm>
#include <numeric>

#include "functions/registry.h"
#include "planner/optimizer/frontiers.h"

namespace freshet::planner {
namespace {

using plan::Properties;
using Key = std::vector<uint32_t>;

/// For each column of an input, the output column that identifies it.
using ColumnMap = std::vector<std::optional<uint32_t>>;

std::vector<Key> surviving_keys(const std::vector<Key>& keys, const ColumnMap& map) {
  std::vector<Key> result;
  for (Key key : keys) {
    if (!std::ranges::all_of(key, [&](uint32_t column) { return map[column].has_value(); })) continue;
    for (uint32_t& column : key) column = *map[column];
    result.push_back(std::move(key));
  }
  return result;
}

Properties properties_of(const Relation& relation) {
  if (relation.query) return relation.query->properties;
  Properties properties{.append_only = relation.kind == RelationKind::Stream};
  if (!relation.key.empty()) properties.keys.push_back(relation.key);
  if (relation.event_time) {
    const uint32_t column = relation.event_time->column;
    const Type type = relation.columns[column].type.id;
    properties.frontiers.push_back(
        {column, {.kind = Expr::Kind::Watermark, .type = type, .nullable = false, .index = relation.id}});
  }
  return properties;
}

/// Marks the columns that cannot be NULL where `expr` is not.
void require_value(const Expr& expr, Schema& schema) {
  if (expr.kind == Expr::Kind::Column) schema[expr.index].nullable = false;
  if (expr.kind != Expr::Kind::Call || !expr.function->strict) return;
  for (const Expr& argument : expr.arguments) require_value(argument, schema);
}

/// Marks the columns that cannot be NULL where `condition` is true.
void require_true(const Expr& condition, Schema& schema) {
  if (condition.kind == Expr::Kind::And) {
    for (const Expr& term : condition.arguments) require_true(term, schema);
  } else if (is_call(condition, "not") && condition.arguments[0].kind == Expr::Kind::IsNull) {
    require_value(condition.arguments[0].arguments[0], schema);
  } else {
    require_value(condition, schema);
  }
}

/// The smallest accumulator that computes the same as `current` and can take the input.
const Accumulator* choose_accumulator(const Accumulator& current, bool append_only) {
  const Accumulator* best = nullptr;
  for (const Accumulator* candidate : find_accumulators(current.name)) {
    if (candidate->parameter != current.parameter || !(append_only || candidate->invertible)) continue;
    if (best == nullptr || candidate->state_size < best->state_size) best = candidate;
  }
  if (best == nullptr) throw Error(sqlstate::kInternalError, current.name + " has no invertible accumulator");
  return best;
}

bool may_be_null(const plan::AggregateCall& call, bool may_see_no_value) {
  if (call.kind != plan::AggregateCall::Kind::Accumulate) return may_see_no_value;
  // Others, such as a sample's variance, need more than one value.
  constexpr std::string_view kContentWithOne[] = {"sum", "avg", "bool_and", "bool_or", "every"};
  const bool one_value_is_enough = std::ranges::count(kContentWithOne, call.accumulator->name) > 0;
  return call.accumulator->returns_null && (may_see_no_value || !one_value_is_enough);
}

struct Derivation {
  Properties operator()(const auto& /*op*/) const { return {}; }
  const Catalog& catalog;
  Lifetime lifetime;
  Node& node;

  const Node& input() const { return node.inputs[0]; }

  Properties pass_through() const {
    node.schema = input().schema;
    return input().properties;
  }

  Properties operator()(const plan::Scan& op) const {
    const RelationPtr relation = catalog.find(op.relation);
    ColumnMap map(relation->columns.size());
    for (uint32_t i = 0; i < op.columns.size(); ++i) map[op.columns[i]] = i;
    const Properties stored = properties_of(*relation);
    Properties result{.append_only = stored.append_only || lifetime == Lifetime::Once,
                      .keys = op.key.empty() ? surviving_keys(stored.keys, map) : std::vector<Key>(1)};
    if (lifetime == Lifetime::Once) return result;
    for (const plan::Frontier& frontier : stored.frontiers) {
      if (map[frontier.column]) result.frontiers.push_back({*map[frontier.column], frontier.bound});
    }
    return result;
  }

  Properties operator()(const plan::Values& op) const {
    for (size_t i = 0; i < node.schema.size(); ++i) {
      node.schema[i].nullable = std::ranges::any_of(op.rows, [&](const auto& row) { return row[i].nullable; });
    }
    return {.append_only = true, .keys = std::vector<Key>(op.rows.size() <= 1 ? 1 : 0)};
  }

  Properties operator()(const plan::Filter& op) const {
    Properties result = pass_through();
    require_true(op.condition, node.schema);
    return result;
  }

  Properties operator()(const plan::Project& op) const {
    const Properties& below = input().properties;
    Properties result{.append_only = below.append_only};
    ColumnMap map(input().schema.size());
    for (uint32_t i = 0; i < op.columns.size(); ++i) {
      const Expr& column = op.columns[i];
      node.schema[i].nullable = column.nullable;
      const Expr& source = is_time_shift(column) ? column.arguments[0] : column;
      if (source.kind == Expr::Kind::Column && !map[source.index]) map[source.index] = i;
      if (std::optional<Expr> bound = bound_of(column, below.frontiers)) {
        result.frontiers.push_back({i, std::move(*bound)});
      }
    }
    result.keys = surviving_keys(below.keys, map);
    return result;
  }

  Properties operator()(plan::Aggregate& op) const {
    const Properties& below = input().properties;
    std::copy_n(input().schema.begin(), op.key_count, node.schema.begin());
    for (size_t i = 0; i < op.calls.size(); ++i) {
      plan::AggregateCall& call = op.calls[i];
      if (call.kind == plan::AggregateCall::Kind::Accumulate) {
        call.accumulator = {choose_accumulator(*call.accumulator.entry, below.append_only)};
      }
      const bool may_see_no_value = op.key_count == 0 || (call.argument && input().schema[*call.argument].nullable);
      node.schema[op.key_count + i].nullable = may_be_null(call, may_see_no_value);
    }
    op.final_only |= lifetime == Lifetime::Once;
    op.closes = choose_frontier(input(), op.key_count, Grain::Finest);

    Key key(op.key_count);
    std::iota(key.begin(), key.end(), 0);
    Properties result{.append_only = op.final_only || (op.calls.empty() && below.append_only), .keys = {key}};
    for (const plan::Frontier& frontier : below.frontiers) {
      // A group that waits for one column to close may come out behind the frontier of another.
      const bool holds =
          op.final_only ? op.closes && op.closes->column == frontier.column : frontier.column < op.key_count;
      if (holds) result.frontiers.push_back(frontier);
    }
    return result;
  }

  Properties operator()(const plan::Hold& op) const {
    Properties result = pass_through();
    result.append_only |= op.until == plan::Hold::Until::Horizon;
    result.frontiers = {op.frontier};
    // Two rows with one key but different times are let go at different moments, so both may show.
    std::erase_if(result.keys, [&](const Key& key) { return std::ranges::count(key, op.frontier.column) == 0; });
    return result;
  }

  Properties operator()(const plan::Sort&) const { return pass_through(); }
};

}  // namespace

void derive_properties(Node& root, const Catalog& catalog, Lifetime lifetime) {
  const Schema no_columns;
  bottom_up(root, [&](Node& node) {
    const Schema& input = node.inputs.empty() ? no_columns : node.inputs[0].schema;
    for_each_expression(node, [&](Expr& expr) { derive_nullability(expr, input); });
    node.properties = std::visit(Derivation{catalog, lifetime, node}, node.op);
  });
}

}  // namespace freshet::planner
