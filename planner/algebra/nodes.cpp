#include "planner/algebra/nodes.h"

#include <numeric>

namespace freshet::planner {

Node scan(const Relation& relation) {
  std::vector<uint32_t> columns(relation.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return {.op = plan::Scan{.relation = relation.id, .columns = std::move(columns)}, .schema = relation.columns};
}

Node values(std::vector<std::vector<Expr>> rows, Schema schema) {
  return {.op = plan::Values{std::move(rows)}, .schema = std::move(schema)};
}

Node filter(Node input, Expr condition) {
  if (condition == boolean(true)) return input;
  return on_top(std::move(input), plan::Filter{std::move(condition)});
}

Node project(Node input, std::vector<Expr> columns, const std::vector<std::string>& names) {
  Schema schema;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Expr& column = columns[i];
    Field& field = schema.emplace_back(Field{.type = column.type, .nullable = column.nullable});
    if (i < names.size()) {
      field.name = names[i];
    } else if (column.kind == Expr::Kind::Column) {
      field.name = input.schema[column.index].name;
    }
  }
  return {.op = plan::Project{std::move(columns)}, .inputs = list_of(std::move(input)), .schema = std::move(schema)};
}

Node aggregate(Node input, size_t key_count, std::vector<plan::AggregateCall> calls) {
  Schema schema = input.schema;
  schema.resize(key_count);
  for (const plan::AggregateCall& call : calls) {
    if (call.kind == plan::AggregateCall::Kind::Accumulate) {
      schema.push_back({.type = call.accumulator->result, .nullable = call.accumulator->returns_null});
    } else {
      schema.push_back({.type = input.schema[*call.argument].type});
    }
  }
  return {.op = plan::Aggregate{.key_count = static_cast<uint32_t>(key_count), .calls = std::move(calls)},
          .inputs = list_of(std::move(input)),
          .schema = std::move(schema)};
}

Node on_top(Node input, decltype(Node::op) op) {
  Schema schema = input.schema;
  return {.op = std::move(op), .inputs = list_of(std::move(input)), .schema = std::move(schema)};
}

void replace_with_input(Node& node) {
  Node input = std::move(node.inputs[0]);
  node = std::move(input);
}

}  // namespace freshet::planner
