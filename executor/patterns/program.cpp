#include "executor/patterns/program.h"

#include <cstdlib>
#include <numeric>
#include "plan/failing.h"

namespace freshet::patterns {
namespace {

using plan::Expr;
using plan::Slot;
using Need = RowLayout::Need;
using Scope = Condition::Scope;
using State = Program::State;

constexpr uint32_t kNoRegister = UINT32_MAX;
constexpr size_t kSharedBit = 63;

Schema slot_fields(const plan::Match& match) {
  Schema fields;
  for (const Slot& slot : match.slots) fields.push_back({.type = slot.type});
  return fields;
}

/// Whether the slot navigates from the last row, when that has this label.
bool starts_at_last(const Slot& slot, Label label) {
  return !slot.first && slot.offset == 0 && covers(slot.variables, label);
}

Scope scope_of(const Program& program, const Formula& formula, Label variable) {
  Scope scope = Scope::Row;
  for (const uint32_t index : formula.slots()) {
    const Slot& slot = program.plan.slots[index];
    if (slot.kind != Slot::Kind::Column || !starts_at_last(slot, variable)) return Scope::Attempt;
    if (slot.shift != 0) scope = Scope::Neighbours;
  }
  return scope;
}

RegisterSet add_register(Program& program, uint32_t index) {
  const Slot& slot = program.plan.slots[index];
  if (slot.kind == Slot::Kind::MatchNumber) return 0;
  if (program.register_of[index] == kNoRegister) {
    Register added{.slot = index, .bit = RegisterSet{1} << std::min(program.registers.size(), kSharedBit)};
    if (slot.kind == Slot::Kind::Aggregate) {
      added.place = program.memory_folds++;
    } else {
      const bool has_history = slot.kind == Slot::Kind::Classifier && slot.shift < 0;
      added.words = (slot.first ? 2 : slot.offset + 1) + (has_history ? -slot.shift : 0);
      added.place = std::exchange(program.memory_words, program.memory_words + added.words);
    }
    program.register_of[index] = static_cast<uint32_t>(program.registers.size());
    program.registers.push_back(added);
  }
  return program.registers[program.register_of[index]].bit;
}

bool reads_number(const Program& program, const Formula& formula) {
  return std::ranges::any_of(formula.slots(), [&](uint32_t slot) {
    if (slot >= program.plan.slots.size()) return false;
    return program.plan.slots[slot].kind == Slot::Kind::MatchNumber ||
           (program.arguments[slot] && reads_number(program, *program.arguments[slot]));
  });
}

void compile_conditions(Program& program, FlowContext& context, const Schema& slots) {
  program.register_of.assign(slots.size(), kNoRegister);
  uint32_t truths = 0;
  for (Label variable = 0; variable < program.plan.variables.size(); ++variable) {
    Condition& condition = program.conditions.emplace_back();
    const std::optional<Expr>& expr = program.plan.variables[variable].condition;
    if (!expr) continue;
    condition.formula = std::make_unique<Formula>(context, slots, std::vector{*expr});
    condition.scope = scope_of(program, *condition.formula, variable);
    if (condition.scope == Scope::Row) condition.truth = truths++;
    program.defined_by_number |= reads_number(program, *condition.formula);
    for (const uint32_t index : condition.formula->slots()) {
      if (condition.scope == Scope::Attempt) condition.reads |= add_register(program, index);
      const Slot& slot = program.plan.slots[index];
      if (slot.kind == Slot::Kind::Column) program.lookahead = std::max<Position>(program.lookahead, slot.shift);
    }
  }
}

void compile_measures(Program& program, FlowContext& context, Schema fields) {
  const auto add_field = [&](const Field& field) {
    fields.push_back(field);
    return Expr::column(static_cast<uint32_t>(fields.size() - 1), field);
  };
  std::vector<Expr> columns;
  for (const uint32_t column : program.plan.passed) columns.push_back(add_field(program.input[column]));
  const Expr matched = add_field({.type = TypeId::Bool, .nullable = false});
  for (const Expr& measure : program.plan.measures) {
    if (program.plan.rows == plan::Match::Rows::AllWithUnmatched) {
      columns.push_back({.kind = Expr::Kind::Case,
                         .type = measure.type,
                         .arguments = {matched, measure, Expr::constant(Value(measure.type))}});
    } else {
      columns.push_back(measure);
    }
  }
  program.measures = std::make_unique<Formula>(context, fields, std::move(columns));
}

/// The registers whose values a row with this label replaces whole.
RegisterSet replaced_by(const Program& program, Label label) {
  RegisterSet replaced = 0;
  for (size_t i = 0; i < std::min(program.registers.size(), kSharedBit); ++i) {
    const Register& candidate = program.registers[i];
    if (candidate.words == 1 && starts_at_last(program.plan.slots[candidate.slot], label)) replaced |= candidate.bit;
  }
  return replaced;
}

/// Carries liveness and `can_end` backwards through the automaton until they settle.
void analyse_states(Program& program) {
  const size_t count = program.states.size();
  std::vector<RegisterSet> passes(count, ~RegisterSet{0});
  std::vector<std::vector<uint32_t>> sources(count);
  program.live.resize(count);
  program.can_end.resize(count);
  for (uint32_t i = 0; i < count; ++i) {
    const State& state = program.states[i];
    const auto test = [&](Label label) {
      program.live[i] |= program.conditions[label].reads & ~replaced_by(program, label);
    };
    std::ranges::for_each(state.forbidden, test);
    if (state.kind == State::Kind::Take) test(state.variable);
    if (state.kind == State::Kind::Take || state.kind == State::Kind::Skip || state.kind == State::Kind::Watch) {
      passes[i] = ~replaced_by(program, program.label(i));
    }
    if (state.kind == State::Kind::End) passes[i] = 0;
    if (state.kind == State::Kind::Split) sources[state.other].push_back(i);
    sources[state.next].push_back(i);
    program.can_end[i] = state.kind == State::Kind::Accept || state.kind == State::Kind::Watch;
    program.anchored |= state.kind == State::Kind::Start;
  }

  std::vector<uint32_t> changed(count);
  std::iota(changed.begin(), changed.end(), 0);
  while (!changed.empty()) {
    const uint32_t target = changed.back();
    changed.pop_back();
    for (const uint32_t source : sources[target]) {
      const State::Kind kind = program.states[source].kind;
      const RegisterSet live = program.live[source] | (program.live[target] & passes[source]);
      const bool can_end = program.can_end[source] ||
                           (program.can_end[target] && (kind == State::Kind::Split || kind == State::Kind::End));
      if (live != program.live[source] || can_end != program.can_end[source]) changed.push_back(source);
      program.live[source] = live;
      program.can_end[source] = can_end;
    }
  }
}

void keep_columns(Program& program, const Formula& formula, std::vector<Need>& needs) {
  for (const uint32_t index : formula.slots()) {
    if (index >= program.plan.slots.size()) continue;
    const Slot& slot = program.plan.slots[index];
    if (program.arguments[index]) keep_columns(program, *program.arguments[index], needs);
    if (slot.kind != Slot::Kind::Column) continue;
    needs[slot.column] = Need::Always;
    program.lookbehind = std::max(program.lookbehind, -Position{slot.shift});
  }
}

void lay_out_rows(Program& program) {
  const plan::Match& match = program.plan;
  program.ties.assign(match.order.begin() + (match.time ? 1 : 0), match.order.end());
  if (match.arrival) {
    program.ties.push_back({*match.arrival});
  } else {
    for (uint32_t column = 0; column < program.input.size(); ++column) program.ties.push_back({column});
  }

  std::vector<Need> needs(program.input.size(), Need::Never);
  for (const plan::SortKey& key : program.ties) needs[key.column] = Need::UntilTaken;
  for (const uint32_t column : match.partition) needs[column] = Need::Always;
  for (const uint32_t column : match.passed) needs[column] = Need::Always;
  if (match.time) needs[*match.time] = Need::Always;
  keep_columns(program, *program.measures, needs);
  size_t truths = 0;
  for (size_t i = 0; i < program.conditions.size(); ++i) {
    const Condition& condition = program.conditions[i];
    if (condition.scope == Scope::Row) ++truths;
    // A truth stands in for its columns, unless they may be needed to find out why it failed.
    if (condition.scope > Scope::Row || (condition.formula && can_fail(*match.variables[i].condition))) {
      keep_columns(program, *condition.formula, needs);
    }
  }
  program.layout = RowLayout(program.input, needs, truths);
}

}  // namespace

Program::Program(FlowContext& context, const plan::Match& match, const Schema& input, const Schema& output)
    : plan(match),
      input(input),
      output(output),
      now(context.now),
      plain_select(context.plain_select),
      states(plan::compile_pattern(match).states) {
  for (const plan::Match::Variable& variable : plan.variables) names.emplace_back(variable.name);
  const Schema slots = slot_fields(plan);
  for (const Slot& slot : plan.slots) {
    arguments.push_back(slot.arguments.empty() ? nullptr : std::make_unique<Formula>(context, slots, slot.arguments));
  }
  compile_conditions(*this, context, slots);
  compile_measures(*this, context, slots);
  numbered = defined_by_number || reads_number(*this, *measures);
  analyse_states(*this);
  lay_out_rows(*this);
}

}  // namespace freshet::patterns
