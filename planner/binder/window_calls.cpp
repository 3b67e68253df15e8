#include "planner/binder/window_calls.h"

#include <algorithm>

namespace freshet::planner {
namespace {

using Kind = plan::WindowCall::Kind;

/// Each is an operator on top of the one before.
constexpr size_t kMaxOrderings = 64;

bool reads_frame(Kind kind) {
  return kind == Kind::Aggregate || kind == Kind::FirstValue || kind == Kind::LastValue || kind == Kind::NthValue;
}

plan::WindowCall place(const WindowRequest& request, InputColumns& columns) {
  plan::WindowCall call{.kind = request.kind, .frame = request.window.frame.value_or(plan::Frame())};
  if (request.kind == Kind::Aggregate) {
    call.aggregate = columns.add(request.function);
  } else {
    for (const Expr& argument : request.function.inputs) call.arguments.push_back(columns.add(argument));
  }
  for (plan::Frame::Edge* edge : {&call.frame.start, &call.frame.end}) {
    if (edge->limit) edge->limit = columns.add(request.window.limits[*edge->limit]);
  }
  return call;
}

Field result_of(const WindowRequest& request) {
  InputColumns columns({});
  const plan::WindowCall call = place(request, columns);
  Schema schema;
  for (const Expr& column : std::move(columns).take()) schema.push_back({.type = column.type});
  return planner::result_of(call, schema);
}

}  // namespace

WindowCalls::WindowCalls(Context& context, const Scope& scope, Grouping& grouping,
                         std::span<const ast::NamedWindow> named)
    : grouping_(grouping), binder_(context, scope, {.name = "window definitions", .grouping = &grouping}) {
  for (const auto& [name, window] : named) {
    if (named_.size() == kMaxResultColumns) {
      throw error_at(name.position, sqlstate::kTooManyColumns, "a query can name at most {} windows",
                     kMaxResultColumns);
    }
    if (named_.emplace(name.text, bind(window)).second) continue;
    throw error_at(window.position, sqlstate::kWindowingError, "window \"{}\" is already defined", name.text);
  }
}

WindowDefinition WindowCalls::bind(const ast::Window& syntax) {
  if (!syntax.base) return bind_window_definition(binder_, syntax, nullptr);
  const auto base = named_.find(syntax.base->text);
  if (base == named_.end()) {
    throw error_at(syntax.position, sqlstate::kUndefinedObject, "window \"{}\" does not exist", syntax.base->text);
  }
  return bind_window_definition(binder_, syntax, &base->second);
}

Expr WindowCalls::add(WindowRequest request, const ast::Window& over, size_t position) {
  request.window = bind(over);
  if (!reads_frame(request.kind)) {
    request.window.frame.reset();
    request.window.limits.clear();
  }
  const auto index = static_cast<uint32_t>(std::ranges::find(calls_, request, &Call::request) - calls_.begin());
  if (index == kMaxResultColumns) {
    throw error_at(position, sqlstate::kTooManyColumns, "a query can have at most {} window functions",
                   kMaxResultColumns);
  }
  if (index == calls_.size()) calls_.push_back({std::move(request), position});
  grouping_.note_reference(kFirstWindowColumn + index, position);
  return Expr::column(kFirstWindowColumn + index, result_of(calls_[index].request));
}

void WindowCalls::for_each_input(const std::function<void(Expr&, size_t)>& visit) {
  for (Call& call : calls_) {
    WindowDefinition& window = call.request.window;
    for (Expr& input : call.request.function.inputs) visit(input, call.position);
    for (Expr& key : window.partition) visit(key, call.position);
    for (WindowDefinition::OrderKey& key : window.order) visit(key.value, call.position);
    for (Expr& limit : window.limits) visit(limit, call.position);
  }
}

Node WindowCalls::build(Node input) {
  if (calls_.empty()) return input;
  for_each_input([&](Expr& value, size_t /*position*/) { derive_nullability(value, input.schema); });
  InputColumns columns(columns_of(input.schema));
  std::vector<plan::Window> operators;
  std::vector<std::vector<Call*>> members;
  for (Call& call : calls_) {
    plan::Window op;
    for (const Expr& key : call.request.window.partition) op.partition.push_back(columns.add(key));
    for (const WindowDefinition::OrderKey& key : call.request.window.order) {
      op.order.push_back({columns.add(key.value), key.descending, key.nulls_first});
    }
    const auto is_same = [&](const plan::Window& other) {
      return other.partition == op.partition && other.order == op.order;
    };
    const auto index = static_cast<size_t>(std::ranges::find_if(operators, is_same) - operators.begin());
    if (index == kMaxOrderings) {
      throw error_at(call.position, sqlstate::kStatementTooComplex,
                     "a query can have at most {} windows that differ in PARTITION BY or ORDER BY", kMaxOrderings);
    }
    if (index == operators.size()) {
      operators.push_back(std::move(op));
      members.emplace_back();
    }
    operators[index].calls.push_back(place(call.request, columns));
    members[index].push_back(&call);
  }

  input = project(std::move(input), std::move(columns).take());
  for (size_t i = 0; i < operators.size(); ++i) {
    auto column = static_cast<uint32_t>(input.schema.size());
    for (Call* call : members[i]) call->column = column++;
    input = window(std::move(input), std::move(operators[i]));
  }
  return input;
}

void WindowCalls::resolve(Expr& value) const {
  for_each_column(value, [&](Expr& column) {
    if (column.index >= kFirstWindowColumn) column.index = calls_[column.index - kFirstWindowColumn].column;
  });
}

}  // namespace freshet::planner
