#include "planner/optimizer/properties/nullability.h"

#include <algorithm>

#include "planner/optimizer/conditions/outcomes.h"
#include "planner/optimizer/properties/matches.h"

namespace freshet::planner {
namespace {

using plan::Join;

bool may_be_null(const plan::AggregateCall& call, bool may_see_no_value) {
  if (call.kind == plan::AggregateCall::Kind::Collect) return true;
  if (call.kind != plan::AggregateCall::Kind::Accumulate) return may_see_no_value;
  // Others, such as a sample's variance, need more than one value.
  constexpr std::string_view kContentWithOne[] = {"sum", "avg", "bool_and", "bool_or", "every"};
  const bool one_value_is_enough = std::ranges::count(kContentWithOne, call.accumulator->name) > 0;
  return call.accumulator->returns_null && (may_see_no_value || !one_value_is_enough);
}

/// The calls give the last columns. With none before them they are a total, which may be of no rows.
void narrow_calls(const std::vector<plan::AggregateCall>& calls, const Schema& input, Schema& schema) {
  const size_t first = schema.size() - calls.size();
  for (size_t i = 0; i < calls.size(); ++i) {
    const plan::AggregateCall& call = calls[i];
    const bool may_see_no_value = first == 0 || (call.argument && input[*call.argument].nullable);
    schema[first + i].nullable = may_be_null(call, may_see_no_value);
  }
}

/// For a join that gives only rows with a match.
void narrow_matched(const Join& op, size_t width, Schema& schema) {
  const auto require = [&](size_t column) {
    if (column < schema.size()) schema[column].nullable = false;
  };
  const auto require_both = [&](const auto& pair) {
    require(pair.left);
    require(width + pair.right);
  };
  for (const Join::Key& key : op.keys) {
    if (!key.nulls_equal) require_both(key);
  }
  std::ranges::for_each(op.ranges, require_both);
  if (!op.condition) return;
  for (const Expr* column : non_null_columns(*op.condition)) require(column->index);
}

}  // namespace

void derive_nullability(Node& node) {
  Schema input;
  for (size_t i = 0; i < std::min<size_t>(node.inputs.size(), 2); ++i) {
    input.insert(input.end(), node.inputs[i].schema.begin(), node.inputs[i].schema.end());
  }
  const auto* pattern = as<plan::Match>(node);
  if (pattern != nullptr) input = slot_schema(*pattern);
  for_each_expression(node, [&](Expr& expr) { derive_nullability(expr, input); });

  if (const auto* projection = as<plan::Project>(node)) {
    for (size_t i = 0; i < node.schema.size(); ++i) node.schema[i].nullable = projection->columns[i].nullable;
    return;
  }
  node.schema = schema_of(node);
  if (const auto* literal = as<plan::Values>(node)) {
    for (size_t i = 0; i < node.schema.size(); ++i) {
      node.schema[i].nullable = std::ranges::any_of(literal->rows, [&](const auto& row) { return row[i].nullable; });
    }
  } else if (const auto* selection = as<plan::Filter>(node)) {
    for (const Expr* column : non_null_columns(selection->condition)) node.schema[column->index].nullable = false;
  } else if (const auto* grouping = as<plan::Aggregate>(node)) {
    narrow_calls(grouping->calls, input, node.schema);
  } else if (const auto* windows = as<plan::WindowAggregate>(node)) {
    narrow_calls(windows->calls, input, node.schema);
  } else if (pattern != nullptr) {
    narrow_measures(*pattern, node.inputs[0].schema, node.schema);
  } else if (const auto* op = as<Join>(node);
             op != nullptr && (op->kind == Join::Kind::Inner || op->kind == Join::Kind::Semi)) {
    narrow_matched(*op, node.inputs[0].schema.size(), node.schema);
  }
}

}  // namespace freshet::planner
