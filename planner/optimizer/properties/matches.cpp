#include "planner/optimizer/properties/matches.h"

#include <algorithm>

namespace freshet::planner {
namespace {

using plan::Match;
using plan::Pattern;
using plan::Slot;

/// Whether every match has a row of one of `variables`, or with none of them any row.
bool always_takes(const Pattern& pattern, const std::vector<uint32_t>& variables) {
  const auto takes = [&](const Pattern& part) { return always_takes(part, variables); };
  switch (pattern.kind) {
    case Pattern::Kind::Variable:
      return variables.empty() || std::ranges::binary_search(variables, pattern.variable);
    case Pattern::Kind::Alternation:
      return std::ranges::all_of(pattern.parts, takes);
    case Pattern::Kind::Repetition:
      return pattern.min > 0 && takes(pattern.parts[0]);
    default:
      return std::ranges::any_of(pattern.parts, takes);
  }
}

bool always_has_value(const Match& op, const Slot& slot, const Schema& input) {
  if (slot.kind == Slot::Kind::RowTime) return !input[*op.time].nullable;
  if (slot.kind != Slot::Kind::Column || input[slot.column].nullable || slot.offset != 0 || slot.shift != 0)
    return false;
  const bool sees_whole_match = op.rows == Match::Rows::One || slot.final;
  return (sees_whole_match || slot.variables.empty()) && always_takes(op.pattern, slot.variables);
}

bool is_time(const Match& op, const Slot& slot) {
  return slot.kind == Slot::Kind::RowTime ||
         (slot.kind == Slot::Kind::Column && slot.column == op.time && slot.shift == 0);
}

}  // namespace

Schema slot_schema(const Match& op) {
  Schema schema;
  for (const Slot& slot : op.slots) schema.push_back({.type = slot.type});
  return schema;
}

void narrow_measures(const Match& op, const Schema& input, Schema& schema) {
  // An unmatched row has NULL even for a constant.
  if (op.rows == Match::Rows::AllWithUnmatched) return;
  Schema slots = slot_schema(op);
  for (size_t i = 0; i < slots.size(); ++i) slots[i].nullable = !always_has_value(op, op.slots[i], input);
  for (size_t i = 0; i < op.measures.size(); ++i) {
    Expr measure = op.measures[i];
    derive_nullability(measure, slots);
    schema[op.passed.size() + i].nullable = measure.nullable;
  }
}

Frontiers match_frontiers(const Match& op, const Schema& input) {
  if (!op.progress_id || !op.time) return {};
  const Expr progress = watermark_of(*op.progress_id, input[*op.time].type.id);
  Frontiers slots;
  for (uint32_t i = 0; i < op.slots.size(); ++i) {
    if (is_time(op, op.slots[i])) slots.push_back({i, progress});
  }
  Frontiers result;
  uint32_t column = 0;
  for (const uint32_t passed : op.passed) {
    add_frontier(result, column++, passed == op.time ? std::optional(progress) : std::nullopt);
  }
  for (const Expr& measure : op.measures) add_frontier(result, column++, bound_of(measure, slots));
  return result;
}

}  // namespace freshet::planner
