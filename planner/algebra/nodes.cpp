#include "planner/algebra/nodes.h"

#include <numeric>

namespace freshet::planner {
namespace {

using plan::Join;

const Field kRowNumber{.type = TypeId::Int64, .nullable = false};

void append(Schema& schema, const Schema& more) { schema.insert(schema.end(), more.begin(), more.end()); }

std::vector<uint32_t> positions_in(const Schema& schema) {
  std::vector<uint32_t> columns(schema.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Node over(std::vector<Node> inputs, decltype(Node::op) op) {
  Node node{.op = std::move(op), .inputs = std::move(inputs)};
  node.schema = schema_of(node);
  return node;
}

Schema projected(const plan::Project& op, const Schema& input) {
  Schema schema;
  for (const Expr& column : op.columns) {
    Field& field = schema.emplace_back(Field{.type = column.type, .nullable = column.nullable});
    if (column.kind == Expr::Kind::Column) field.name = input[column.index].name;
  }
  return schema;
}

Schema joined(Join::Kind kind, const Schema& left, const Schema& right) {
  Schema schema = kind == Join::Kind::Full ? all_nullable(left) : left;
  if (kind == Join::Kind::Inner) append(schema, right);
  if (kind == Join::Kind::Left || kind == Join::Kind::Full) append(schema, all_nullable(right));
  if (kind == Join::Kind::Mark) schema.push_back({.type = TypeId::Bool, .nullable = false});
  return schema;
}

Schema united(const std::vector<Node>& inputs) {
  Schema schema = inputs[0].schema;
  for (const Node& input : inputs) {
    for (size_t i = 0; i < schema.size(); ++i) {
      schema[i].nullable |= input.schema[i].nullable;
      if (schema[i].type != input.schema[i].type) schema[i].type = schema[i].type.id;
    }
  }
  return schema;
}

Schema expanded(const plan::Expand& op, Schema schema) {
  for (const plan::Expand::Call& call : op.calls)
    append(schema, op.calls.size() == 1 ? call.function->columns : all_nullable(call.function->columns));
  if (op.ordinality) schema.push_back(kRowNumber);
  return schema;
}

Schema with_results(const Schema& input, size_t kept, const auto& calls) {
  Schema schema = input;
  schema.resize(kept);
  for (const auto& call : calls) schema.push_back(result_of(call, input));
  return schema;
}

/// Adds window_start and window_end to the first `kept` columns.
Schema with_bounds(const plan::Windowing& windowing, Schema schema, size_t kept) {
  const Type type = schema[windowing.time].type.id;
  schema.resize(kept);
  for (const char* name : {"window_start", "window_end"}) schema.push_back({name, type, false});
  return schema;
}

Schema matched(const plan::Match& op, const Schema& input, const Schema& old) {
  Schema schema;
  for (const uint32_t column : op.passed) schema.push_back(input[column]);
  for (const Expr& measure : op.measures) {
    schema.push_back({.name = schema.size() < old.size() ? old[schema.size()].name : "", .type = measure.type});
  }
  return schema;
}

}  // namespace

Node scan(const Relation& relation) {
  return {.op = plan::Scan{.relation = relation.id,
                           .columns = positions_in(relation.columns),
                           .visible_columns = relation.visible_columns,
                           .hidden_columns = static_cast<uint32_t>(relation.columns.size()) - relation.visible_columns},
          .schema = relation.columns};
}

Node values(std::vector<std::vector<Expr>> rows, Schema schema) {
  return {.op = plan::Values{std::move(rows)}, .schema = std::move(schema)};
}

Node no_rows(Schema schema) { return values({}, std::move(schema)); }
bool has_no_rows(const Node& node) { return as<plan::Values>(node) != nullptr && as<plan::Values>(node)->rows.empty(); }

Node filter(Node input, Expr condition) {
  if (condition == boolean(true)) return input;
  return on_top(std::move(input), plan::Filter{std::move(condition)});
}

Node project(Node input, std::vector<Expr> columns, const std::vector<std::string>& names) {
  Node node = on_top(std::move(input), plan::Project{std::move(columns)});
  for (size_t i = 0; i < names.size() && i < node.schema.size(); ++i) node.schema[i].name = names[i];
  return node;
}

Node aggregate(Node input, size_t key_count, std::vector<plan::AggregateCall> calls) {
  return on_top(std::move(input),
                plan::Aggregate{.key_count = static_cast<uint32_t>(key_count), .calls = std::move(calls)});
}

Field result_of(const plan::AggregateCall& call, const Schema& input) {
  using enum plan::AggregateCall::Kind;
  if (call.kind == Accumulate) return {.type = call.accumulator->result, .nullable = call.accumulator->returns_null};
  return {.type = call.kind == Collect ? Type(call.collector->result) : input[*call.argument].type};
}

Field result_of(const plan::WindowCall& call, const Schema& input) {
  using enum plan::WindowCall::Kind;
  switch (call.kind) {
    case Aggregate:
      return result_of(call.aggregate, input);
    case RowNumber:
    case Rank:
    case DenseRank:
      return kRowNumber;
    case PercentRank:
    case CumeDist:
      return {.type = TypeId::Float64, .nullable = false};
    case Ntile:
      return {.type = TypeId::Int32, .nullable = input[call.arguments[0]].nullable};
    default:
      return {.type = input[call.arguments[0]].type.id};
  }
}

Node join(Join::Kind kind, Node left, Node right, Expr condition) {
  Join op{.kind = kind};
  if (condition != boolean(true)) op.condition = std::move(condition);
  return over(list_of(std::move(left), std::move(right)), std::move(op));
}

Node union_all(std::vector<Node> inputs) { return over(std::move(inputs), plan::Union{}); }
Node repeat(Node input, uint32_t count) { return on_top(std::move(input), plan::Repeat{count}); }

Node reference(uint32_t id, Schema schema) {
  return {.op = plan::Reference{id, positions_in(schema)}, .schema = std::move(schema)};
}

Node with(uint32_t id, Node shared, Node body) {
  return over(list_of(std::move(shared), std::move(body)), plan::With{id});
}

Node recursive(uint32_t id, bool distinct, Node seed, Node step) {
  return over(list_of(std::move(seed), std::move(step)), plan::Recursive{id, distinct});
}

Node expand(Node input, std::vector<plan::Expand::Call> calls, bool ordinality) {
  return on_top(std::move(input), plan::Expand{std::move(calls), ordinality});
}

Node window(Node input, plan::Window op) { return on_top(std::move(input), std::move(op)); }
Node top_n(Node input, plan::TopN op) { return on_top(std::move(input), std::move(op)); }
Node on_top(Node input, decltype(Node::op) op) { return over(list_of(std::move(input)), std::move(op)); }

Schema schema_of(const Node& node) {
  if (node.inputs.empty()) return node.schema;
  const Schema& input = node.inputs[0].schema;
  const auto paired = [&](bool outer) {
    return joined(outer ? Join::Kind::Left : Join::Kind::Inner, input, node.inputs[1].schema);
  };
  return std::visit(Overloaded{
                        [&](const plan::Project& op) { return projected(op, input); },
                        [&](const plan::Aggregate& op) { return with_results(input, op.key_count, op.calls); },
                        [&](const Join& op) { return joined(op.kind, input, node.inputs[1].schema); },
                        [&](const plan::Union&) { return united(node.inputs); },
                        [&](const plan::With&) { return node.inputs[1].schema; },
                        [&](const plan::Recursive&) { return all_nullable(united(node.inputs)); },
                        [&](const plan::Expand& op) { return expanded(op, input); },
                        [&](const plan::Window& op) { return with_results(input, input.size(), op.calls); },
                        [&](const plan::TopN& op) {
                          Schema schema = input;
                          if (op.numbered) schema.push_back(kRowNumber);
                          return schema;
                        },
                        [&](const plan::Match& op) { return matched(op, input, node.schema); },
                        [&](const plan::Windows& op) { return with_bounds(op.windowing, input, input.size()); },
                        [&](const plan::WindowAggregate& op) {
                          Schema schema = with_bounds(op.windowing, input, op.key_count);
                          for (const plan::AggregateCall& call : op.calls) schema.push_back(result_of(call, input));
                          return schema;
                        },
                        [&](const plan::TemporalJoin& op) { return paired(op.outer); },
                        [&](const plan::LookupJoin& op) { return paired(op.outer); },
                        [&](const auto&) { return input; },
                    },
                    node.op);
}

void for_each_input_column(Node& node, const std::function<void(uint32_t&)>& visit) {
  const auto visit_all = [&](std::vector<uint32_t>& columns) {
    for (uint32_t& column : columns) visit(column);
  };
  const auto visit_order = [&](std::vector<plan::SortKey>& order) {
    for (plan::SortKey& key : order) visit(key.column);
  };
  const auto visit_call = [&](plan::AggregateCall& call) {
    if (call.argument) visit(*call.argument);
    visit_all(call.collected);
    visit_order(call.order);
  };
  const auto visit_any = [&](std::optional<uint32_t>& column) {
    if (column) visit(*column);
  };
  if (as<plan::Match>(node) == nullptr) {
    for_each_expression(node, [&](Expr& expr) { for_each_column(expr, [&](Expr& column) { visit(column.index); }); });
  }
  std::visit(Overloaded{
                 [&](plan::Aggregate& op) {
                   for (plan::AggregateCall& call : op.calls) visit_call(call);
                 },
                 [&](plan::Hold& op) { visit(op.frontier.column); },
                 [&](plan::Sort& op) { visit_order(op.keys); },
                 [&](plan::Repeat& op) { visit(op.count); },
                 [&](plan::Expand& op) {
                   for (plan::Expand::Call& call : op.calls) visit_all(call.arguments);
                 },
                 [&](plan::Window& op) {
                   visit_all(op.partition);
                   visit_order(op.order);
                   for (plan::WindowCall& call : op.calls) {
                     visit_call(call.aggregate);
                     visit_all(call.arguments);
                     visit_any(call.frame.start.limit);
                     visit_any(call.frame.end.limit);
                   }
                   visit_any(op.arrival);
                 },
                 [&](plan::TopN& op) {
                   visit_all(op.partition);
                   visit_order(op.order);
                 },
                 [&](plan::Match& op) {
                   visit_all(op.partition);
                   visit_order(op.order);
                   visit_any(op.arrival);
                   visit_any(op.time);
                   if (op.frontier) visit(op.frontier->column);
                   for (plan::Slot& slot : op.slots) {
                     if (slot.kind == plan::Slot::Kind::Column) visit(slot.column);
                   }
                   visit_all(op.passed);
                 },
                 [&](plan::Windows& op) {
                   visit(op.windowing.time);
                   visit_all(op.partition);
                 },
                 [&](plan::WindowAggregate& op) {
                   visit(op.windowing.time);
                   for (plan::AggregateCall& call : op.calls) visit_call(call);
                 },
                 [&](plan::ClockFilter& op) {
                   visit_any(op.from);
                   visit_any(op.until);
                 },
                 [](auto&) {},
             },
             node.op);
}

void replace_with_input(Node& node, size_t index) {
  Node input = std::move(node.inputs[index]);
  node = std::move(input);
}

}  // namespace freshet::planner
