#pragma once

// Plans built by hand, over events (k bigint, ts timestamp, id bigint, v int, s text).

#include <optional>
#include <string>
#include <vector>

#include "functions/registry.h"
#include "plan/node.h"
#include "plan/pattern.h"

namespace freshet::patterns::testing {

using plan::Expr;
using plan::Match;
using plan::Pattern;
using plan::Slot;
using Values = std::vector<Value>;

enum EventColumn : uint32_t { kKey, kTime, kId, kNumber, kText };
enum Variable : uint32_t { A, B, C, D };

inline constexpr RelationId kStream = 1;
inline constexpr RelationId kResult = 2;

inline Schema event_schema() {
  return {{"k", TypeId::Int64},
          {"ts", TypeId::Timestamp, false},
          {"id", TypeId::Int64, false},
          {"v", TypeId::Int32},
          {"s", TypeId::Text}};
}

inline Value bigint(int64_t number) { return Value::of(TypeId::Int64, number); }
inline Value integer(int32_t number) { return Value::of(TypeId::Int32, number); }

struct Event {
  int64_t key = 0;
  int64_t time = 0;
  int64_t id = 0;
  std::optional<int32_t> number;

  Values values() const {
    return {bigint(key), Value::of(TypeId::Timestamp, time), bigint(id),
            number ? integer(*number) : Value(TypeId::Int32),
            Value::text("text that is not inline " + std::to_string(number.value_or(0)))};
  }
};

inline Pattern one(uint32_t variable) { return {.kind = Pattern::Kind::Variable, .variable = variable}; }
inline Pattern sequence(std::vector<Pattern> parts) { return {.parts = std::move(parts)}; }
inline Pattern either(std::vector<Pattern> parts) { return {Pattern::Kind::Alternation, std::move(parts)}; }
inline Pattern gap(std::vector<uint32_t> forbidden = {}) {
  return {.kind = Pattern::Kind::Gap, .forbidden = std::move(forbidden)};
}
inline Pattern repeat(Pattern part, uint32_t min, std::optional<uint32_t> max = std::nullopt, bool reluctant = false) {
  return {
      .kind = Pattern::Kind::Repetition, .parts = {std::move(part)}, .min = min, .max = max, .reluctant = reluctant};
}

inline Expr call(std::string_view name, Expr left, Expr right) {
  const ScalarFunction& function = *find_function(name, std::vector{left.type.id, right.type.id});
  return Expr::call(function, {std::move(left), std::move(right)});
}

/// Reads a slot, which is added if it is new.
inline Expr use(Match& match, const Slot& slot) {
  const auto index = static_cast<uint32_t>(std::ranges::find(match.slots, slot) - match.slots.begin());
  if (index == match.slots.size()) match.slots.push_back(slot);
  return Expr::column(index, {.type = slot.type});
}

inline Slot last(uint32_t column, std::vector<uint32_t> variables = {}) {
  return {.type = event_schema()[column].type, .variables = std::move(variables), .column = column};
}

inline Slot first(uint32_t column, std::vector<uint32_t> variables = {}) {
  Slot slot = last(column, std::move(variables));
  slot.first = true;
  return slot;
}

inline Slot accumulate(std::string_view name, std::optional<Expr> argument = std::nullopt) {
  Slot slot{.kind = Slot::Kind::Aggregate, .type = TypeId::Int64};
  if (argument) {
    slot.call.argument = 0;
    slot.arguments = {*argument};
  }
  for (const Accumulator* accumulator : find_accumulators(name)) {
    if (!accumulator->parameter || accumulator->parameter == TypeId::Int32) slot.call.accumulator = {accumulator};
  }
  return slot;
}

/// A view's plan, by key and in the order of time, that gives the key. Its variables are always true.
inline Match view_of(Pattern pattern) {
  return {
      .partition = {kKey},
      .order = {{kTime}},
      .arrival = kId,
      .time = kTime,
      .frontier = plan::Frontier{kTime, {.kind = Expr::Kind::Watermark, .type = TypeId::Timestamp, .index = kStream}},
      .progress_id = kResult,
      .variables = {{"A"}, {"B"}, {"C"}, {"D"}},
      .pattern = std::move(pattern),
      .passed = {kKey}};
}

}  // namespace freshet::patterns::testing
