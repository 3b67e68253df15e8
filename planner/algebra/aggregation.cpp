// Any number of grouping sets share one Aggregate: each row comes once for each set, with NULL for the keys that the
// set lacks, and the set's number is one more key.

#include "planner/algebra/aggregation.h"

#include <algorithm>
#include <utility>

#include "functions/registry.h"
#include "planner/algebra/shapes.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;

void for_each_column(AggregateCall& call, const auto& visit) {
  if (call.argument) visit(*call.argument);
  for (uint32_t& column : call.collected) visit(column);
  for (plan::SortKey& key : call.order) visit(key.column);
}

Expr set_number(size_t number) { return integer(static_cast<int32_t>(number)); }

/// `columns` start with the keys. Gives them for each row and set, with the set's number before them.
Node repeat_for_sets(Node input, std::vector<Expr> columns, std::span<const GroupKey> keys, size_t set_count) {
  const auto width = static_cast<uint32_t>(columns.size());
  columns.push_back(set_number(0));
  columns.push_back(set_number(set_count - 1));
  const SetFunction* series = *std::ranges::find(find_set_functions("generate_series"),
                                                 std::vector{TypeId::Int32, TypeId::Int32}, &SetFunction::parameters);
  input = expand(project(std::move(input), std::move(columns)), {{{series}, {width, width + 1}}});

  const Expr set = column_of(input.schema, width + 2);
  columns = {set};
  for (size_t i = 0; i < width; ++i) {
    Expr& value = columns.emplace_back(column_of(input.schema, i));
    if (i >= keys.size() || keys[i].in_every_set()) continue;
    value = only_if(keys[i].in_set(set), value);
  }
  return project(std::move(input), std::move(columns));
}

std::vector<size_t> empty_sets(std::span<const GroupKey> keys, size_t set_count) {
  std::vector<size_t> sets;
  for (size_t set = 0; set < set_count; ++set) {
    if (std::ranges::none_of(keys, [&](const GroupKey& key) { return key.sets[set] == '1'; })) sets.push_back(set);
  }
  return sets;
}

/// A set with no keys has a group even if there are no rows, so each gets a row of NULLs, which every call skips.
Node with_blank_rows(Node input, std::span<const size_t> sets) {
  std::vector<std::vector<Expr>> rows;
  Schema schema = all_nullable(input.schema);
  schema[0].nullable = false;
  for (const size_t set : sets) {
    std::vector<Expr>& row = rows.emplace_back(list_of(set_number(set)));
    for (size_t i = 1; i < schema.size(); ++i) row.push_back(null_of(schema[i].type));
  }
  return union_all(list_of(std::move(input), values(std::move(rows), std::move(schema))));
}

}  // namespace

Field AggregateRequest::result() const {
  Schema schema;
  for (const Expr& input : inputs) schema.push_back({.type = input.type, .nullable = input.nullable});
  return result_of(call, schema);
}

uint32_t InputColumns::add(const Expr& value) {
  const auto index = static_cast<uint32_t>(std::ranges::find(columns_, value) - columns_.begin());
  if (index == columns_.size()) columns_.push_back(value);
  return index;
}

AggregateCall InputColumns::add(const AggregateRequest& request) {
  AggregateCall call = request.call;
  if (call.kind == AggregateCall::Kind::Accumulate && !call.accumulator->parameter && !call.distinct) {
    const Expr& counted = request.inputs[*call.argument];
    if (is_leaf(counted) && !counted.nullable) call.argument.reset();
  }
  for_each_column(call, [&](uint32_t& column) { column = add(request.inputs[column]); });
  return call;
}

Expr GroupKey::in_set(Expr set) const {
  if (in_every_set()) return boolean(true);
  return call("$in_set", list_of(Expr::constant(Value::text(sets)), std::move(set)));
}

Node group_rows(Node input, std::span<const GroupKey> keys, size_t set_count,
                std::span<const AggregateRequest> requests) {
  const bool several = set_count > 1;
  const std::vector<size_t> blank = several ? empty_sets(keys, set_count) : std::vector<size_t>();
  // A key that a set lacks becomes NULL, so a call that reads the same value needs a column of its own.
  std::vector<Expr> columns;
  for (const GroupKey& key : keys) columns.push_back(key.value);
  InputColumns arguments(several ? std::vector<Expr>() : std::exchange(columns, {}));
  std::vector<AggregateCall> calls;
  for (const AggregateRequest& request : requests) {
    AggregateCall& call = calls.emplace_back(arguments.add(request));
    if (!blank.empty() && !call.argument) call.argument = arguments.add(boolean(true));
    if (several) for_each_column(call, [&](uint32_t& column) { column += static_cast<uint32_t>(1 + keys.size()); });
  }
  for (Expr& argument : std::move(arguments).take()) columns.push_back(std::move(argument));

  input = several ? repeat_for_sets(std::move(input), std::move(columns), keys, set_count)
                  : project(std::move(input), std::move(columns));
  if (!blank.empty()) input = with_blank_rows(std::move(input), blank);
  const size_t key_count = keys.size() + (several ? 1 : 0);
  input = aggregate(std::move(input), key_count, std::move(calls));

  std::vector<Expr> results = columns_of(input.schema);
  std::ranges::rotate(results, results.begin() + static_cast<ptrdiff_t>(key_count));
  if (!several) results.insert(results.begin() + std::ssize(requests), set_number(0));
  return project(std::move(input), std::move(results));
}

}  // namespace freshet::planner
