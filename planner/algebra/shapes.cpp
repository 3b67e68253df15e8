#include "planner/algebra/shapes.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "functions/registry.h"

namespace freshet::planner {
namespace {

using Numbering = plan::WindowCall::Kind;

bool is_constant(const std::optional<Expr>& count) {
  return !count || (count->kind == Expr::Kind::Constant && !count->value.is_null());
}

Node limit_by_constants(Node rows, plan::TopN op, bool with_ties) {
  if (!with_ties || op.limit.value_or(0) == 0) return top_n(std::move(rows), std::move(op));
  // Ties extend the end of the range, but not its start.
  plan::TopN end{.partition = op.partition, .order = op.order, .numbering = Numbering::Rank};
  end.limit = op.offset + std::min(*op.limit, std::numeric_limits<int64_t>::max() - op.offset);
  rows = top_n(std::move(rows), std::move(end));
  op.limit.reset();
  return op.offset == 0 ? std::move(rows) : top_n(std::move(rows), std::move(op));
}

void renew_ids(Node& node, uint32_t& next_id, std::map<uint32_t, uint32_t>& renewed) {
  const auto renew = [&](uint32_t& id) { id = renewed[id] = next_id++; };
  if (auto* op = as<plan::With>(node)) renew(op->id);
  if (auto* op = as<plan::Recursive>(node)) renew(op->id);
  if (auto* op = as<plan::Reference>(node); op != nullptr && renewed.contains(op->id)) op->id = renewed[op->id];
  for (Node& input : node.inputs) renew_ids(input, next_id, renewed);
}

}  // namespace

Node unit_row() { return values(std::vector<std::vector<Expr>>(1), {}); }

bool is_unit_row(const Node& rows) {
  const auto* list = as<plan::Values>(rows);
  return list != nullptr && list->rows.size() == 1 && rows.schema.empty();
}

bool is_total(const Node& rows) {
  const auto* op = as<plan::Aggregate>(rows);
  return op != nullptr && op->key_count == 0;
}

std::vector<uint32_t> positions_from(size_t first, size_t count) {
  std::vector<uint32_t> positions(count);
  std::iota(positions.begin(), positions.end(), static_cast<uint32_t>(first));
  return positions;
}

std::vector<Expr> column_run(const Schema& schema, size_t first, size_t count) {
  std::vector<Expr> columns;
  for (size_t i = first; i < first + count; ++i) columns.push_back(column_of(schema, i));
  return columns;
}

std::vector<Expr> columns_after(const Schema& left, const Schema& right) {
  std::vector<Expr> columns = columns_of(right);
  for (Expr& column : columns) column.index += static_cast<uint32_t>(left.size());
  return columns;
}

Node first_columns(Node rows, size_t count) {
  if (rows.schema.size() == count) return rows;
  std::vector<Expr> columns = column_run(rows.schema, 0, count);
  return project(std::move(rows), std::move(columns));
}

Node append_columns(Node rows, std::vector<Expr> columns) {
  if (columns.empty()) return rows;
  std::vector<Expr> all = columns_of(rows.schema);
  std::ranges::move(columns, std::back_inserter(all));
  return project(std::move(rows), std::move(all));
}

Node move_to_end(Node rows, size_t first, size_t count) {
  if (count == 0 || first + count == rows.schema.size()) return rows;
  std::vector<Expr> columns = columns_of(rows.schema);
  const auto start = columns.begin() + static_cast<ptrdiff_t>(first);
  std::rotate(start, start + static_cast<ptrdiff_t>(count), columns.end());
  return project(std::move(rows), std::move(columns));
}

Node distinct(Node rows) {
  const size_t width = rows.schema.size();
  // With no key at all there would be a row even for no input.
  if (width == 0) return first_columns(aggregate(append_columns(std::move(rows), {boolean(true)}), 1, {}), 0);
  return aggregate(std::move(rows), width, {});
}

plan::AggregateCall count_call(std::optional<uint32_t> column) {
  return {.argument = column, .accumulator = {find_accumulators("count")[0]}};
}

Expr equal(Expr left, Expr right) { return call("=", list_of(std::move(left), std::move(right))); }

Expr coalesce(Expr value, Expr fallback) {
  const Type type = value.type;
  return compound(Expr::Kind::Coalesce, type, list_of(std::move(value), std::move(fallback)));
}

Expr only_if(Expr condition, Expr value) {
  if (condition == boolean(true)) return value;
  const Type type = value.type;
  return compound(Expr::Kind::Case, type, list_of(std::move(condition), std::move(value), null_of(type)));
}

Node limit_rows(Node rows, std::vector<uint32_t> partition, const plan::Sort& sort, bool with_ties) {
  if (!sort.limit && !sort.offset) return rows;
  if (is_constant(sort.limit) && is_constant(sort.offset)) {
    plan::TopN op{.partition = std::move(partition), .order = sort.keys};
    if (sort.limit) op.limit = sort.limit->value.as<int64_t>();
    if (sort.offset) op.offset = sort.offset->value.as<int64_t>();
    return limit_by_constants(std::move(rows), std::move(op), with_ties);
  }
  const size_t width = rows.schema.size();
  plan::Window numbers{std::move(partition), sort.keys, {{.kind = Numbering::RowNumber}}};
  if (with_ties) numbers.calls.push_back({.kind = Numbering::Rank});
  rows = window(std::move(rows), std::move(numbers));

  const Expr offset = sort.offset ? coalesce(call("$offset", {*sort.offset}), bigint(0)) : bigint(0);
  std::vector<Expr> terms = {call(">", {column_of(rows.schema, width), offset})};
  if (sort.limit) {
    const Expr limit = call("$limit", {*sort.limit});
    const Expr place = call("-", {column_of(rows.schema, rows.schema.size() - 1), offset});
    terms.push_back(coalesce(conjunction({call("<=", {place, limit}), call(">", {limit, bigint(0)})}), boolean(true)));
  }
  return first_columns(filter(std::move(rows), conjunction(std::move(terms))), width);
}

std::optional<int64_t> constant_limit(const Node& rows) {
  if (const auto* op = as<plan::Sort>(rows); op != nullptr && op->limit && is_constant(op->limit)) {
    return op->limit->value.as<int64_t>();
  }
  const auto* op = as<plan::TopN>(rows);
  return op != nullptr && op->partition.empty() && op->numbering == Numbering::RowNumber ? op->limit : std::nullopt;
}

void renew_ids(Node& rows, uint32_t& next_id) {
  std::map<uint32_t, uint32_t> renewed;
  renew_ids(rows, next_id, renewed);
}

}  // namespace freshet::planner
