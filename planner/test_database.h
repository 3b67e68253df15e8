#pragma once

// For tests: a catalog that DDL changes, and a naive interpreter of plans over tables in memory.

#include <algorithm>
#include <map>

#include "common/ordering.h"
#include "functions/text_form.h"
#include "parser/fingerprint.h"
#include "parser/parser.h"
#include "plan/evaluate.h"
#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"
#include "planner/planner.h"

namespace freshet::planner {

class TestDatabase {
 public:
  using Row = std::vector<Value>;
  using Rows = std::vector<Row>;

  Catalog catalog;

  planned::Statement plan(std::string_view sql) const { return plan_statement(parse(sql).at(0), sql, catalog); }

  /// Runs CREATE, INSERT and SELECT. Gives the rows as `a,b;c,d`.
  std::string run(std::string_view sql) { return run(plan(sql), sql); }

  /// Takes the values of the parameters from `sql`, as the engine does for a cached plan.
  std::string run(planned::Statement statement, std::string_view sql) {
    const Fingerprint print = fingerprint(sql).value();
    parameters_.clear();
    for (const planned::Parameter& p : statement.parameters)
      parameters_.push_back(parse_value(p.type, print.literals.at(p.literal).text));
    if (auto* create = std::get_if<planned::Create>(&statement.action)) {
      for (Relation& relation : create->relations) catalog.add(std::move(relation));
    } else if (const auto* insert = std::get_if<planned::Insert>(&statement.action)) {
      for (Row& row : rows_of(insert->rows)) {
        Rows& table = tables_[insert->target->id];
        if (insert->target->has_row_number()) row.push_back(Value::of(TypeId::Int64, std::ssize(table)));
        table.push_back(std::move(row));
      }
    }
    const auto text = [&](const auto& action) -> std::string {
      if constexpr (requires { action.rows; }) {
        return join(rows_of(action.rows), ";", [](const Row& row) { return join(row, ",", to_text); });
      }
      return "";
    };
    return std::holds_alternative<planned::Insert>(statement.action) ? "" : std::visit(text, statement.action);
  }

 private:
  /// NULLs come last.
  static int order(const Value& a, const Value& b) {
    if (a.is_null() || b.is_null()) return int{a.is_null()} - int{b.is_null()};
    return with_layout(a.type().layout(), [&]<class T>() { return compare(a.as<T>(), b.as<T>()); });
  }

  Value value_of(Expr expr, const Row& row = {}) const {
    std::vector<Expr> columns;
    for (const Value& value : row) columns.push_back(Expr::constant(value));
    substitute(expr, columns);
    return plan::evaluate(expr, {.parameters = parameters_});
  }

  Row values_of(const std::vector<Expr>& list, const Row& row = {}) const {
    Row result;
    for (const Expr& expr : list) result.push_back(value_of(expr, row));
    return result;
  }

  /// Also holds each node to what it promises of NULLs and layouts.
  Rows rows_of(const Node& node) {
    Rows input = node.inputs.empty() ? Rows() : rows_of(node.inputs[0]);
    Rows rows = std::visit([&](const auto& op) { return apply(op, std::move(input)); }, node.op);
    const auto fits = [](const Value& value, const Field& field) {
      return value.is_null() ? field.nullable : value.type().id == field.type.id;
    };
    for (const Row& row : rows) {
      if (!std::ranges::equal(row, node.schema, fits)) throw Error(sqlstate::kInternalError, "a row breaks its schema");
    }
    return rows;
  }

  Rows apply(const auto& /*op*/, Rows /*input*/) { throw unsupported("this operator", ""); }

  Rows apply(const plan::Scan& op, Rows result) {
    const RelationPtr relation = catalog.find(op.relation);
    const Row key = values_of(op.key);
    const auto has = [&](const Row& row, size_t i) { return order(row[relation->key[i]], key[i]) == 0; };
    for (const Row& row : relation->query ? rows_of(*relation->query) : tables_[op.relation]) {
      size_t matched = 0;
      while (matched < key.size() && has(row, matched)) ++matched;
      if (matched < key.size()) continue;
      Row& narrow = result.emplace_back();
      for (const uint32_t column : op.columns) narrow.push_back(row[column]);
    }
    return result;
  }

  Rows apply(const plan::Values& op, Rows result) const {
    for (const std::vector<Expr>& row : op.rows) result.push_back(values_of(row));
    return result;
  }

  Rows apply(const plan::Filter& op, Rows rows) const {
    std::erase_if(rows, [&](const Row& row) { return value_of(op.condition, row) != Value::of(TypeId::Bool, true); });
    return rows;
  }

  Rows apply(const plan::Project& op, Rows rows) const {
    for (Row& row : rows) row = values_of(op.columns, row);
    return rows;
  }

  static Rows apply(const plan::Hold&, Rows rows) { return rows; }

  Rows apply(const plan::Sort& op, Rows rows) const {
    std::ranges::sort(rows, [&](const Row& a, const Row& b) {
      for (const plan::SortKey& key : op.keys) {
        const bool reversed = a[key.column].is_null() || b[key.column].is_null() ? key.nulls_first : key.descending;
        if (const int sign = order(a[key.column], b[key.column])) return reversed ? sign > 0 : sign < 0;
      }
      return false;
    });
    const auto count = [&](const Expr& expr) {
      return std::min<int64_t>(value_of(expr).as<int64_t>(), std::ssize(rows));
    };
    if (op.offset) rows.erase(rows.begin(), rows.begin() + count(*op.offset));
    if (op.limit) rows.resize(count(*op.limit));
    return rows;
  }

  static Rows apply(const plan::Aggregate& op, const Rows& rows) {
    const auto less = [](const Row& a, const Row& b) {
      return std::ranges::lexicographical_compare(a, b, [](const Value& x, const Value& y) { return order(x, y) < 0; });
    };
    std::map<Row, Rows, decltype(less)> groups;
    if (op.key_count == 0) groups[{}];
    for (const Row& row : rows) groups[Row(row.begin(), row.begin() + op.key_count)].push_back(row);
    Rows result;
    for (const auto& [key, members] : groups) {
      Row& row = result.emplace_back(key);
      for (const plan::AggregateCall& call : op.calls) row.push_back(aggregate_of(call, members));
    }
    return result;
  }

  static Value aggregate_of(const plan::AggregateCall& call, const Rows& members) {
    Row seen;
    for (const Row& row : members) seen.push_back(call.argument ? row[*call.argument] : Value::of(TypeId::Bool, true));
    std::erase_if(seen, [](const Value& value) { return value.is_null(); });
    std::ranges::sort(seen, [](const Value& a, const Value& b) { return order(a, b) < 0; });
    if (call.kind != plan::AggregateCall::Kind::Accumulate) {
      return seen.empty() ? Value() : call.kind == plan::AggregateCall::Kind::Min ? seen.front() : seen.back();
    }
    std::vector<int64_t> state(call.accumulator->state_size / sizeof(int64_t) + 1);
    for (const Value& value : seen) call.accumulator->add(state.data(), value.data(), 1);
    CallContext context;
    Decimal room;
    const bool has_value = call.accumulator->finish(context, &room, state.data()) == Outcome::Value;
    return Value::copy_of(call.accumulator->result, has_value ? &room : nullptr);
  }

  std::map<RelationId, Rows> tables_;
  std::vector<Value> parameters_;
};

}  // namespace freshet::planner
