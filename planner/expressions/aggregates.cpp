#include "planner/binder/grouping.h"
#include "planner/expressions/expression_binder.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

bool is_extreme(std::string_view name) { return name == "min" || name == "max"; }

/// Chooses the overload and converts the argument for it.
AggregateRequest resolve(Context& context, const std::string& name, Typed argument, size_t position) {
  const TypeId type = as_parameter(argument.type());
  if (is_extreme(name) && type != TypeId::Bool) {
    Expr value = coerce(context, std::move(argument), type == TypeId::Unknown ? TypeId::Text : type);
    const Type result = value.type;
    return {name, std::move(value), result};
  }
  std::vector<Signature> signatures;
  std::vector<TypeId> results;
  for (const Accumulator* overload : find_accumulators(name)) {
    if (!overload->parameter) return {name, resolve_unknown(context, std::move(argument)), overload->result};
    if (!overload->invertible) continue;  // The optimiser chooses between twins.
    signatures.emplace_back(&*overload->parameter, 1);
    results.push_back(overload->result);
  }
  const std::vector<size_t> best = best_overloads(signatures, {&type, 1});
  if (best.size() != 1) throw no_single_function(name, {&argument, 1}, best.size(), position);
  return {name, coerce(context, std::move(argument), signatures[best[0]][0]), results[best[0]]};
}

}  // namespace

bool is_aggregate(std::string_view name) { return is_extreme(name) || !find_accumulators(name).empty(); }

Expr ExpressionBinder::bind_aggregate(const ast::Call& node, const ast::Expr& syntax) {
  const std::string& name = node.name.name;
  const size_t position = syntax.position;
  constexpr std::string_view kInAggregate = "an aggregate";
  if (clause_.name == kInAggregate) {
    throw error_at(position, sqlstate::kGroupingError, "aggregate function calls cannot be nested");
  }
  if (clause_.grouping == nullptr) {
    throw error_at(position, sqlstate::kGroupingError, "aggregate functions are not allowed in {}", clause_.name);
  }
  if (!node.order_by.empty()) {
    throw unsupported("ORDER BY in an aggregate", "Leave it out: it does not change the result of " + name + ".")
        .at(position);
  }

  std::vector<Typed> arguments = ExpressionBinder(context_, scope_, {.name = kInAggregate}).bind_all(syntax.operands);
  if (name == "count" && arguments.empty()) {
    if (!node.star) {
      throw error_at(position, sqlstate::kWrongObjectType,
                     "count(*) must be used to call a parameterless aggregate function");
    }
    arguments.push_back({boolean(true), position});
  }
  if (arguments.size() != 1) throw no_single_function(name, arguments, 0, position);
  AggregateRequest request = resolve(context_, name, std::move(arguments[0]), position);
  request.distinct = node.distinct && !is_extreme(request.name);

  if (node.filter) {
    // Every aggregate skips NULLs.
    Expr keep = ExpressionBinder(context_, scope_, {.name = "FILTER"}).bind_condition(*node.filter, "FILTER");
    const Type type = request.argument.type;
    request.argument =
        compound(Expr::Kind::Case, type, list_of(std::move(keep), std::move(request.argument), null_of(type)));
  }
  return clause_.grouping->add_aggregate(std::move(request), position);
}

}  // namespace freshet::planner
