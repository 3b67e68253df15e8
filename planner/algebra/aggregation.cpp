#include "planner/algebra/aggregation.h"

#include <algorithm>

#include "functions/registry.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;

template <class T>
uint32_t find_or_add(std::vector<T>& items, T item) {
  const auto index = static_cast<uint32_t>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) items.push_back(std::move(item));
  return index;
}

const Accumulator* find_invertible(std::string_view name, TypeId argument) {
  for (const Accumulator* overload : find_accumulators(name)) {
    if (overload->invertible && overload->parameter.value_or(argument) == argument) return overload;
  }
  throw Error(sqlstate::kInternalError, "an overload of " + std::string(name) + " is missing");
}

/// The type that avg adds up values of a type in.
TypeId summed_type(TypeId type) { return type == TypeId::Float32 ? TypeId::Float64 : type; }

Expr average(Expr sum, Expr count) {
  const bool exact = is_integer(sum.type.id) || sum.type.id == TypeId::Numeric;
  if (exact) sum = convert(std::move(sum), TypeId::Numeric);
  return call("/", list_of(std::move(sum), convert(std::move(count), exact ? TypeId::Numeric : TypeId::Float64)));
}

/// One Aggregate node, and the projection that feeds it.
class Stage {
 public:
  explicit Stage(std::vector<Expr> keys) : key_count_(static_cast<uint32_t>(keys.size())), inputs_(std::move(keys)) {}

  /// These are over the node's output.
  Expr key(uint32_t index) const {
    return Expr::column(index, {.type = inputs_[index].type, .nullable = inputs_[index].nullable});
  }
  Expr add(std::string_view name, const Expr& argument) {
    AggregateCall entry;
    Field result{.type = argument.type};
    if (name == "min" || name == "max") {
      entry.kind = name == "min" ? AggregateCall::Kind::Min : AggregateCall::Kind::Max;
    } else {
      entry.accumulator = {find_invertible(name, argument.type.id)};
      result = {.type = entry.accumulator->result, .nullable = entry.accumulator->returns_null};
    }
    const bool counts_rows = name == "count" && is_leaf(argument) && !argument.nullable;
    if (!counts_rows) entry.argument = find_or_add(inputs_, argument);
    return Expr::column(key_count_ + find_or_add(calls_, entry), result);
  }

  Node build(Node input) && {
    return aggregate(project(std::move(input), std::move(inputs_)), key_count_, std::move(calls_));
  }

 private:
  uint32_t key_count_;
  std::vector<Expr> inputs_;
  std::vector<AggregateCall> calls_;
};

/// An aggregate of the rows that `parts` reads, from its results for each part.
Expr in_two_stages(Stage& parts, Stage& whole, std::string_view name, const Expr& argument) {
  if (name == "avg") {
    Expr sum = in_two_stages(parts, whole, "sum", convert(argument, summed_type(argument.type.id)));
    return average(std::move(sum), in_two_stages(parts, whole, "count", argument));
  }
  const Expr partial = parts.add(name, argument);
  Expr total = convert(whole.add(name == "count" ? "sum" : name, partial), partial.type.id);
  if (name != "count") return total;
  return compound(Expr::Kind::Coalesce, TypeId::Int64, list_of(std::move(total), bigint(0)));
}

}  // namespace

bool is_decomposable(const AggregateRequest& request) {
  constexpr std::string_view kNames[] = {"count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every"};
  return std::ranges::count(kNames, request.name) > 0;
}

Node group_rows(Node input, std::vector<Expr> keys, std::span<const AggregateRequest> requests) {
  const auto key_count = static_cast<uint32_t>(keys.size());
  const auto distinct = std::ranges::find_if(requests, &AggregateRequest::distinct);
  if (distinct != requests.end()) keys.push_back(distinct->argument);
  Stage first(std::move(keys));
  std::vector<Expr> key_columns;
  for (uint32_t i = 0; i < key_count; ++i) key_columns.push_back(first.key(i));

  std::vector<Expr> results;
  if (distinct == requests.end()) {
    for (const AggregateRequest& request : requests) results.push_back(first.add(request.name, request.argument));
    input = std::move(first).build(std::move(input));
  } else {
    // The first stage leaves one row for each distinct value in a group.
    Stage second(key_columns);
    for (const AggregateRequest& request : requests) {
      results.push_back(request.distinct ? second.add(request.name, first.key(key_count))
                                         : in_two_stages(first, second, request.name, request.argument));
    }
    input = std::move(second).build(std::move(first).build(std::move(input)));
  }
  results.insert(results.end(), key_columns.begin(), key_columns.end());
  return project(std::move(input), std::move(results));
}

}  // namespace freshet::planner
