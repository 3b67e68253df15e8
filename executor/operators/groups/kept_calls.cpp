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
    KeptValues kept = kept_for(plan_, plan_.calls[i], context.plain_select);
    const auto index = static_cast<size_t>(std::ranges::find(values_, kept, &GroupValues::kept) - values_.begin());
    if (index == values_.size()) {
      values_.emplace_back(context, layout, std::move(kept), node.inputs[0].schema, plan_.final_only);
      calls_.emplace_back();
    }
    calls_[index].push_back(i);
  }
}

void KeptCalls::add(Worker& worker, const Batch& batch) {
  if (values_.empty()) return;
  const Scratch scratch(worker);
  const EqualRows groups(batch, first_columns(layout_.keys.size()), *scratch);
  for (GroupValues& values : values_) values.add(worker, batch, groups);
}

void KeptCalls::deliver() {
  for (GroupValues& values : values_) values.deliver();
}

void KeptCalls::update(Worker& worker, codegen::Entry* group) {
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
}

void KeptCalls::end_round(const Worker& worker) {
  for (GroupValues& values : values_) values.end_round(worker);
}

std::optional<Error> KeptCalls::failure(const codegen::Entry* group) const {
  const auto* text = static_cast<const String*>(layout_.folds.back().get(group));
  if (text == nullptr) return std::nullopt;
  return Error(text->view().substr(0, kCodeSize), std::string(text->view().substr(kCodeSize)));
}

void KeptCalls::forget(const Worker& worker, const codegen::Entry* group) {
  for (GroupValues& values : values_) values.forget(worker, group);
}

}  // namespace freshet
