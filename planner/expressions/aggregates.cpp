#include "planner/expressions/aggregates.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/binder/grouping.h"
#include "planner/expressions/calls.h"

namespace freshet::planner {
namespace {

using Kind = plan::AggregateCall::Kind;

/// It is an exact count of the distinct values, since no sketch can take a row back.
constexpr std::string_view kApproximateCount = "approx_count_distinct";

constexpr size_t kMaxGroupingArguments = 31;

bool is_extreme(std::string_view name) { return name == "min" || name == "max"; }

AggregateRequest resolve_accumulator(Context& context, std::string_view name, std::vector<Typed> arguments,
                                     size_t position) {
  static constexpr TypeId kPair[] = {TypeId::Float64, TypeId::Float64};
  std::vector<const Accumulator*> overloads;
  std::vector<Signature> signatures;
  for (const Accumulator* overload : find_accumulators(name == kApproximateCount ? "count" : name)) {
    if (!overload->parameter && arguments.size() == 1) {
      return {{.argument = 0, .accumulator = {overload}}, list_of(resolve_unknown(context, std::move(arguments[0])))};
    }
    if (!overload->parameter || !overload->invertible) continue;  // The optimiser chooses between twins.
    overloads.push_back(overload);
    // An accumulator takes one value. Those of two variables take both as one bytea.
    signatures.push_back(overload->parameter == TypeId::Bytea ? Signature(kPair) : Signature(&*overload->parameter, 1));
  }
  const size_t best = choose_signature(signatures, name, arguments, position);
  std::vector<Expr> inputs = coerce_arguments(context, signatures[best], false, std::move(arguments));
  if (inputs.size() > 1) inputs = list_of(call("$pair", std::move(inputs)));
  return {{.argument = 0, .accumulator = {overloads[best]}}, std::move(inputs)};
}

/// Chooses the overload and converts the arguments for it.
AggregateRequest resolve(Context& context, std::string_view name, std::vector<Typed> arguments, size_t position) {
  if (is_extreme(name) && arguments.size() == 1) {
    const TypeId type = as_parameter(arguments[0].type());
    return {{.kind = name == "min" ? Kind::Min : Kind::Max, .argument = 0},
            list_of(coerce(context, std::move(arguments[0]), type == TypeId::Unknown ? TypeId::Text : type))};
  }
  if (find_collectors(name).empty()) return resolve_accumulator(context, name, std::move(arguments), position);
  const Collector* collector = choose_overload(find_collectors(name), name, arguments, position);
  AggregateRequest request{{.kind = Kind::Collect, .collector = {collector}},
                           coerce_arguments(context, *collector, std::move(arguments))};
  for (uint32_t i = 0; i < request.inputs.size(); ++i) request.call.collected.push_back(i);
  return request;
}

void check_within_group(const ast::Call& node, size_t position) {
  const std::string& name = node.name.name;
  if (node.within_group == is_ordered_set_aggregate(name) && (!node.within_group || node.order_by.size() == 1)) return;
  if (!node.within_group) {
    throw error_at(position, sqlstate::kWrongObjectType, "WITHIN GROUP is required for ordered-set aggregate {}", name);
  }
  if (is_ordered_set_aggregate(name)) {
    throw error_at(position, sqlstate::kUndefinedFunction, "ordered-set aggregate {} takes one ORDER BY item", name);
  }
  throw error_at(position, sqlstate::kWrongObjectType,
                 "{} is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name);
}

/// `written` are the arguments before they were converted. Only a collector's result depends on the order.
void add_order(ExpressionBinder& binder, const ast::Call& node, std::span<const Typed> written,
               AggregateRequest& request) {
  if (node.order_by.size() > kMaxResultColumns) {
    throw error_at(node.name.position, sqlstate::kTooManyColumns, "ORDER BY can have at most {} items",
                   kMaxResultColumns);
  }
  for (const ast::SortKey& key : node.order_by) {
    size_t column = written.size() - 1;
    if (!node.within_group) {
      Typed value = binder.bind(key.expr);
      const bool is_argument = std::ranges::count(written, value.expr, &Typed::expr) > 0;
      if (node.distinct && !is_argument) {
        throw error_at(value.position, sqlstate::kInvalidColumnReference,
                       "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
      }
      if (request.call.kind != Kind::Collect) continue;
      column = request.inputs.size();
      request.inputs.push_back(resolve_unknown(binder.context(), std::move(value)));
    }
    request.call.order.push_back(
        {static_cast<uint32_t>(column), key.descending, key.nulls_first.value_or(key.descending)});
  }
}

/// Where `keep` is not true the arguments are not evaluated. They are NULL, which all calls but collectors skip.
void add_filter(Expr keep, AggregateRequest& request) {
  const bool collects = request.call.kind == Kind::Collect;
  for (Expr& input : request.inputs) {
    if (collects && is_leaf(input)) continue;
    input = only_if(keep, std::move(input));
  }
  if (!collects) return;
  request.call.argument = static_cast<uint32_t>(request.inputs.size());
  request.inputs.push_back(std::move(keep));
}

Expr bind_grouping_call(ExpressionBinder& binder, Grouping& grouping, const ast::Call& node, const ast::Expr& syntax) {
  if (syntax.operands.empty() || node.distinct || node.filter || !node.order_by.empty()) {
    throw error_at(syntax.position, sqlstate::kSyntaxError, "GROUPING takes only a list of grouping expressions");
  }
  if (syntax.operands.size() > kMaxGroupingArguments) {
    throw error_at(syntax.position, sqlstate::kTooManyArguments, "GROUPING must have fewer than {} arguments",
                   kMaxGroupingArguments + 1);
  }
  return grouping.add_grouping_call(binder.bind_all(syntax.operands), syntax.position);
}

}  // namespace

bool is_aggregate(std::string_view name) {
  return is_extreme(name) || name == kApproximateCount || name == "grouping" || !find_accumulators(name).empty() ||
         !find_collectors(name).empty();
}

bool is_ordered_set_aggregate(std::string_view name) {
  return name == "percentile_cont" || name == "percentile_disc" || name == "mode";
}

AggregateRequest bind_aggregate_call(ExpressionBinder& binder, const ast::Call& node, const ast::Expr& syntax) {
  const std::string& name = node.name.name;
  const size_t position = syntax.position;
  std::vector<Typed> arguments = binder.bind_all(syntax.operands);
  if (node.within_group) {
    for (const ast::SortKey& key : node.order_by) arguments.push_back(binder.bind(key.expr));
  }
  if (name == "count" && arguments.empty()) {
    if (!node.star) {
      throw error_at(position, sqlstate::kWrongObjectType,
                     "count(*) must be used to call a parameterless aggregate function");
    }
    arguments.push_back({boolean(true), position});
  }
  AggregateRequest request = resolve(binder.context(), name, arguments, position);
  check_within_group(node, position);
  request.call.distinct = (node.distinct && !is_extreme(name)) || name == kApproximateCount;
  add_order(binder, node, arguments, request);
  if (node.filter) {
    ExpressionBinder in_filter(binder.context(), binder.scope(), {.name = "FILTER", .match = binder.clause().match});
    add_filter(in_filter.bind_condition(*node.filter, "FILTER"), request);
  }
  return request;
}

Expr ExpressionBinder::bind_aggregate(const ast::Call& node, const ast::Expr& syntax) {
  const size_t position = syntax.position;
  const bool is_grouping = node.name.name == "grouping";
  if (clause_.name == kInAggregate) {
    throw error_at(position, sqlstate::kGroupingError, "aggregate function calls cannot be nested");
  }
  if (clause_.grouping == nullptr) {
    throw error_at(position, sqlstate::kGroupingError, "{} are not allowed in {}",
                   is_grouping ? "grouping operations" : "aggregate functions", clause_.name);
  }
  ExpressionBinder binder(context_, scope_, {.name = kInAggregate});
  if (is_grouping) return bind_grouping_call(binder, *clause_.grouping, node, syntax);
  AggregateRequest request = bind_aggregate_call(binder, node, syntax);
  for (size_t i = 0; node.within_group && i < syntax.operands.size(); ++i) {
    clause_.grouping->add_direct_argument(binder.bind(syntax.operands[i]));
  }
  return clause_.grouping->add_aggregate(std::move(request), position);
}

}  // namespace freshet::planner
