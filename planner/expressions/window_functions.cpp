#include <algorithm>
#include <optional>

#include "planner/binder/window_calls.h"
#include "planner/expressions/aggregates.h"
#include "planner/expressions/calls.h"

namespace freshet::planner {
namespace {

using Kind = plan::WindowCall::Kind;

struct WindowFunction {
  std::string_view name;
  Kind kind;
  size_t least_arguments = 0;
  size_t most_arguments = 0;
};

constexpr WindowFunction kFunctions[] = {
    {"row_number", Kind::RowNumber},
    {"rank", Kind::Rank},
    {"dense_rank", Kind::DenseRank},
    {"percent_rank", Kind::PercentRank},
    {"cume_dist", Kind::CumeDist},
    {"ntile", Kind::Ntile, 1, 1},
    {"lag", Kind::Lag, 1, 3},
    {"lead", Kind::Lead, 1, 3},
    {"first_value", Kind::FirstValue, 1, 1},
    {"last_value", Kind::LastValue, 1, 1},
    {"nth_value", Kind::NthValue, 2, 2},
};

const WindowFunction* find_window_function(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &WindowFunction::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

/// They are a value, a number and a default of the value's type, or for ntile only the number.
std::vector<Expr> convert_arguments(Context& context, const WindowFunction& function, std::vector<Typed> arguments,
                                    size_t position) {
  const auto no_match = [&] { return no_single_function(function.name, arguments, 0, position); };
  if (arguments.size() < function.least_arguments || arguments.size() > function.most_arguments) throw no_match();
  if (arguments.empty()) return {};
  const TypeId type = function.kind == Kind::Ntile
                          ? TypeId::Int32
                          : common_type(list_of(arguments[0], arguments[arguments.size() == 3 ? 2 : 0]));
  const TypeId parameters[] = {type, TypeId::Int32, type};
  std::vector<Expr> converted;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (type == TypeId::Unknown || !converts_implicitly(arguments[i].type(), parameters[i])) throw no_match();
    converted.push_back(coerce(context, arguments[i], parameters[i]));
  }
  return converted;
}

void check_syntax(const ast::Call& node, bool is_function, size_t position) {
  const std::string& name = node.name.name;
  const auto refuse = [&](std::string_view what, std::string hint) {
    throw unsupported(what, std::move(hint)).at(position);
  };
  if (is_function && node.within_group) refuse(name + " WITHIN GROUP", "Count the rows that sort before the value.");
  if (!node.over)
    throw error_at(position, sqlstate::kWrongObjectType, "window function {} requires an OVER clause", name);
  if (is_ordered_set_aggregate(name)) refuse("OVER for ordered-set aggregate " + name, "Use GROUP BY and a join.");
  if (node.distinct || name == "approx_count_distinct")
    refuse("DISTINCT in a window function", "Use GROUP BY and a join.");
  if (!node.order_by.empty() && !node.within_group)
    refuse("ORDER BY in the arguments of a window function", "Put it in OVER.");
  if (is_function && node.filter) refuse("FILTER on a window function that is no aggregate", "Filter in a subquery.");
}

}  // namespace

bool is_window_function(std::string_view name) { return find_window_function(name) != nullptr; }

Expr ExpressionBinder::bind_window_call(const ast::Call& node, const ast::Expr& syntax) {
  const std::string& name = node.name.name;
  const size_t position = syntax.position;
  const WindowFunction* function = find_window_function(name);
  ExpressionBinder binder(context_, scope_, {.name = kInWindowCall, .grouping = clause_.grouping});
  if (function == nullptr && (!is_aggregate(name) || name == "grouping")) {
    if (find_functions(name).empty()) throw no_single_function(name, binder.bind_all(syntax.operands), 0, position);
    throw error_at(position, sqlstate::kWrongObjectType,
                   "OVER specified, but {} is not a window function nor an aggregate function", name);
  }
  check_syntax(node, function != nullptr, position);
  if (clause_.name == kInAggregate) {
    throw error_at(position, sqlstate::kGroupingError, "aggregate function calls cannot contain window function calls");
  }
  if (clause_.name == kInWindowCall) {
    throw error_at(position, sqlstate::kWindowingError, "window function calls cannot be nested");
  }
  if (clause_.windows == nullptr) {
    throw error_at(position, sqlstate::kWindowingError, "window functions are not allowed in {}", clause_.name);
  }

  WindowRequest request;
  if (function != nullptr) {
    request.kind = function->kind;
    // The optimiser must see the 3 of `WHERE rank <= 3` to make it a TopN.
    if (name == "row_number" || name == "rank" || name == "dense_rank") context_.literals.stop();
    request.function.inputs = convert_arguments(context_, *function, binder.bind_all(syntax.operands), position);
  } else {
    request.function = bind_aggregate_call(binder, node, syntax);
  }
  return clause_.windows->add(std::move(request), *node.over, position);
}

}  // namespace freshet::planner
