#include "executor/operators/groups/kept_calls.h"

#include <algorithm>
#include <string>

#include "executor/rows.h"

namespace freshet {
namespace {

using codegen::Fold;
using CallKind = plan::AggregateCall::Kind;

/// A stored error is its SQLSTATE and then its message.
constexpr size_t kCodeSize = 5;

void order_also_by(KeptValues& kept, std::span<const uint32_t> columns) {
  for (const uint32_t column : columns) {
    if (std::ranges::count(kept.order, column, &plan::SortKey::column) == 0) kept.order.push_back({column});
  }
}

KeptValues kept_for(const plan::Aggregate& plan, const plan::AggregateCall& call, bool plain_select) {
  if (call.kind != CallKind::Collect) {
    return {.columns = {*call.argument},
            .order = {{*call.argument}},
            .skips_nulls = true,
            .accumulated = call.kind == CallKind::Accumulate};
  }
  KeptValues kept{.columns = call.collected, .order = call.order, .condition = call.argument};
  if (call.distinct) {
    order_also_by(kept, call.collected);
  } else if (call.order.empty() && plain_select) {
    kept.by_arrival = true;  // A plain SELECT may collect the rows of a sorted subquery.
  } else if (call.order.empty()) {
    // All take the rows in one order, so that array_agg(a) and array_agg(b) line up.
    for (const plan::AggregateCall& other : plan.calls) order_also_by(kept, other.collected);
  }
  return kept;
}

/// What a column of a node's rows holds wherever it is not NULL, in terms of whatever the node reads.
plan::Expr value_behind(const plan::Node& node, uint32_t column) {
  using Kind = plan::Expr::Kind;
  const auto* projection = std::get_if<plan::Project>(&node.op);
  if (projection == nullptr) return plan::Expr::column(column, node.schema[column]);
  const plan::Expr* value = &projection->columns[column];
  while (value->kind == Kind::Case && value->arguments.size() == 3 && value->arguments[2].kind == Kind::Constant &&
         value->arguments[2].value.is_null()) {
    value = &value->arguments[1];
  }
  return *value;
}

}  // namespace

codegen::Grouping grouping_of(const plan::Node& node) {
  const auto& aggregate = std::get<plan::Aggregate>(node.op);
  const plan::Node& input = node.inputs[0];
  codegen::Grouping grouping;
  for (uint32_t i = 0; i < aggregate.key_count; ++i) {
    grouping.keys.push_back({.type = input.schema[i].type, .nullable = input.schema[i].nullable});
  }
  for (const plan::AggregateCall& call : aggregate.calls) {
    Fold fold{.kind = Fold::Kind::Stored,
              .argument = call.argument,
              .accumulator = call.accumulator,
              .type = node.schema[aggregate.key_count + grouping.folds.size()].type};
    if (call.kind == CallKind::Accumulate) {
      fold.kind = Fold::Kind::Accumulate;
      fold.distinct = call.distinct;
    } else if (call.kind != CallKind::Collect && input.properties.append_only) {
      fold.kind = call.kind == CallKind::Min ? Fold::Kind::Least : Fold::Kind::Greatest;
    }
    grouping.folds.push_back(fold);
  }
  if (std::ranges::count(aggregate.calls, CallKind::Collect, &plan::AggregateCall::kind) > 0) {
    grouping.folds.push_back({.kind = Fold::Kind::Stored, .type = TypeId::Text});
  }
  return grouping;
}

KeptCalls::KeptCalls(FlowContext& context, const plan::Node& node, const codegen::Grouping& grouping,
                     const codegen::EntryLayout& layout)
    : plan_(std::get<plan::Aggregate>(node.op)), layout_(layout) {
  for (size_t i = 0; i < plan_.calls.size(); ++i) {
    if (!needs_values(grouping.folds[i])) continue;
    const plan::Node& input = node.inputs[0];
    if (grouping.folds[i].distinct && input.properties.append_only && !plan_.final_only &&
        has_one_spelling(input.schema[plan_.calls[i].argument.value()].type.layout())) {
      add_to_family(context, input, i);
      continue;
    }
    KeptValues kept = kept_for(plan_, plan_.calls[i], context.plain_select);
    const auto index = static_cast<size_t>(std::ranges::find(values_, kept, &GroupValues::kept) - values_.begin());
    if (index == values_.size()) {
      values_.emplace_back(context, layout, std::move(kept), input.schema, plan_.final_only);
      calls_.emplace_back();
    }
    calls_[index].push_back(i);
  }
}

void KeptCalls::add_to_family(FlowContext& context, const plan::Node& input, size_t call) {
  const uint32_t column = plan_.calls[call].argument.value();
  plan::Expr value = value_behind(input, column);
  for (Family& family : families_) {
    if (const auto place = family.value == value ? family.seen.add_column(column) : std::nullopt)
      return family.calls[*place].push_back(call);
  }
  Family& family = families_.emplace_back(context, layout_, std::move(value));
  family.calls[family.seen.add_column(column).value()].push_back(call);
}

size_t KeptCalls::waiting() const {
  size_t values = 0;
  for (const Family& family : families_) values += family.seen.waiting().size();
  return values;
}

bool KeptCalls::needs_round() const {
  constexpr size_t kMostWaitingBytes = size_t{16} << 20;
  size_t bytes = 0;
  for (const Family& family : families_) bytes += family.seen.waiting().bytes();
  return bytes > kMostWaitingBytes;
}

void KeptCalls::add(Worker& worker, const Batch& batch) {
  if (values_.empty() && families_.empty()) return;
  const Scratch scratch(worker);
  const EqualRows groups(batch, first_columns(layout_.keys.size()), *scratch);
  for (GroupValues& values : values_) values.add(worker, batch, groups);
  for (Family& family : families_) family.seen.add(worker, batch, groups);
}

void KeptCalls::deliver() {
  for (GroupValues& values : values_) values.deliver();
}

void KeptCalls::update(Worker& worker, codegen::Entry* group) {
  for (const Family& family : families_) {
    family.seen.for_each_new(worker, group, [&](size_t place, const void* value) {
      for (const size_t i : family.calls[place])
        plan_.calls[i].accumulator->add(layout_.folds[i].bytes(group), value, 1);
    });
  }
  std::string failure;
  for (size_t index = 0; index < calls_.size(); ++index) {
    GroupValues& values = values_[index];
    if (values.kept().accumulated) {
      values.accumulate_distinct(worker, group, [&](const void* value, int64_t weight) {
        for (const size_t i : calls_[index])
          plan_.calls[i].accumulator->add(layout_.folds[i].bytes(group), value, weight);
      });
      continue;
    }
    for (const size_t i : calls_[index]) {
      const plan::AggregateCall& call = plan_.calls[i];
      if (call.kind != CallKind::Collect) {
        values.set_extreme(worker, group, layout_.folds[i], call.kind == CallKind::Max);
      } else if (const auto error = values.collect(worker, group, layout_.folds[i], call); error && failure.empty()) {
        failure = error->code + error->message;
      }
    }
  }
  if (!can_fail()) return;
  const String text(failure);
  layout_.folds.back().set(group, failure.empty() ? nullptr : &text);
}

void KeptCalls::begin_round(const Worker& worker) {
  for (GroupValues& values : values_) values.begin_round(worker);
  for (Family& family : families_) family.seen.begin_round(worker);
}

void KeptCalls::end_round() {
  for (GroupValues& values : values_) values.end_round();
  for (Family& family : families_) family.seen.end_round();
}

std::optional<Error> KeptCalls::failure(const codegen::Entry* group) const {
  const auto* text = static_cast<const String*>(layout_.folds.back().get(group));
  if (text == nullptr) return std::nullopt;
  return Error(text->view().substr(0, kCodeSize), std::string(text->view().substr(kCodeSize)));
}

void KeptCalls::forget(const Worker& worker, const codegen::Entry* group) {
  for (GroupValues& values : values_) values.forget(worker, group);
  for (Family& family : families_) family.seen.forget(worker, group);
}

}  // namespace freshet
