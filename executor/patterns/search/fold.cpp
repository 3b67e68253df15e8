// A state is an accumulator's bytes, the packed least or greatest value, or the packed arguments of every row.

#include "executor/patterns/search/fold.h"

#include <algorithm>

#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet::patterns {

using Kind = plan::AggregateCall::Kind;

Fold::Fold(const Program& program, uint32_t slot)
    : program_(program),
      call_(program.plan.slots[slot].call),
      layout_(program.plan.slots[slot].type.layout()),
      formula_(program.arguments[slot].get()) {
  if (formula_ != nullptr) arguments_.emplace(*formula_);
}

Fold::Input Fold::read(CallContext& calls, Row row, Label label, int64_t match_number) {
  if (!arguments_) return Input::Counts;
  const bool evaluated = arguments_->run(calls, [&](uint32_t index) -> const void* {
    const plan::Slot& slot = program_.plan.slots[index];
    if (slot.kind == plan::Slot::Kind::Column) return program_.layout.at(row, slot.column);
    if (slot.kind == plan::Slot::Kind::Classifier) return program_.name(label);
    return &match_number;
  });
  if (!evaluated) return Input::Failed;
  if (!call_.argument) return Input::Counts;
  const bool counts = argument() != nullptr && (call_.kind != Kind::Collect || *static_cast<const bool*>(argument()));
  return counts ? Input::Counts : Input::Ignored;
}

const std::string& Fold::identity() {
  identity_.clear();
  append_ordered(identity_, arguments_->results(), 0,
                 call_.kind == Kind::Collect ? std::span(call_.collected) : std::span(&*call_.argument, 1));
  return identity_;
}

void Fold::add(std::string& state, int64_t weight) const {
  if (call_.kind == Kind::Accumulate) {
    state.resize(call_.accumulator->state_size);
    call_.accumulator->add(state.data(), argument(), weight);
  } else if (call_.kind == Kind::Collect) {
    append_packed(state, arguments_->results(), 0);
  } else {
    Decimal best;
    std::string_view packed = state;
    if (!packed.empty() && read_packed(packed, layout_, &best) &&
        compare_datums(layout_, argument(), &best, {.descending = call_.kind == Kind::Max}) >= 0) {
      return;
    }
    state.clear();
    append_packed(state, layout_, argument());
  }
}

bool Fold::finish(CallContext& calls, const std::string& state) {
  Outcome outcome = Outcome::Null;
  std::string_view bytes = state;
  if (call_.kind == Kind::Accumulate) {
    const size_t size = call_.accumulator->state_size;
    const void* from = state.empty() ? std::memset(calls.arena->allocate(size), 0, size) : state.data();
    outcome = call_.accumulator->finish(calls, &result_, from);
  } else if (call_.kind == Kind::Collect) {
    outcome = collect(calls, bytes);
  } else if (!bytes.empty() && read_packed(bytes, layout_, &result_)) {
    outcome = Outcome::Value;
  }
  null_ = outcome != Outcome::Value;
  return outcome != Outcome::Failed;
}

Outcome Fold::collect(CallContext& calls, std::string_view rows) {
  size_t count = 0;
  const Batch one = Batch::allocate(formula_->output(), 1, *calls.arena);
  for (std::string_view rest = rows; !rest.empty(); ++count) read_packed(rest, one, 0);
  const Batch all = Batch::allocate(formula_->output(), count, *calls.arena);
  for (size_t row = 0; row < count; ++row) read_packed(rows, all, row);

  std::vector<plan::SortKey> keys = call_.order;
  if (call_.distinct) {
    for (const uint32_t column : call_.collected) keys.push_back({column});
  }
  std::vector<uint32_t> order = first_columns(count);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    for (const plan::SortKey& key : keys) {
      const Column& column = all.columns[key.column];
      if (const int sign = compare_datums(column.type.layout(), column.at(a), column.at(b), key)) return sign < 0;
    }
    return a < b;
  });
  return call_.collector->finish(calls, &result_, all.pick_columns(call_.collected).pick_rows(order, *calls.arena));
}

std::vector<std::unique_ptr<Fold>> make_folds(const Program& program) {
  std::vector<std::unique_ptr<Fold>> folds(program.plan.slots.size());
  for (uint32_t slot = 0; slot < folds.size(); ++slot) {
    if (program.plan.slots[slot].kind == plan::Slot::Kind::Aggregate)
      folds[slot] = std::make_unique<Fold>(program, slot);
  }
  return folds;
}

}  // namespace freshet::patterns
