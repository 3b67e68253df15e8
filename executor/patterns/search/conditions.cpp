// The words of a register that navigates:
//   FIRST   the target, then the rows counted so far less 1
//   LAST    the target, then the later candidates, which move down as rows are taken
// and then, for PREV of a classifier, the labels of the latest rows, oldest first. The target of a column is the
// position to shift from. That of a classifier is a label, or -1 - n if it is that of the nth row to come.
// Every word starts as kNone.

#include "executor/patterns/search/conditions.h"

#include <algorithm>

#include "common/archive.h"
#include "common/ordering.h"

namespace freshet::patterns {
namespace {

using plan::Slot;

constexpr int64_t kNone = -1;

void shift_in(std::span<int64_t> words, int64_t word) {
  for (size_t i = 1; i < words.size(); ++i) words[i - 1] = words[i];
  words.back() = word;
}

void record_navigation(const Slot& slot, std::span<int64_t> words, Position position, Label label) {
  int64_t target = position;
  if (slot.kind == Slot::Kind::Classifier) {
    target = slot.shift > 0 ? kNone - slot.shift : int64_t{label};
    if (slot.shift < 0) {
      const std::span<int64_t> history = words.last(-slot.shift);
      words = words.first(words.size() - history.size());
      target = history.front();
      shift_in(history, label);
    }
    for (int64_t& word : words) {
      if (word < kNone && ++word == kNone) word = label;
    }
  }
  if (!covers(slot.variables, label)) return;
  if (!slot.first) {
    shift_in(words, target);
  } else if (words[1] < slot.offset && ++words[1] == slot.offset) {
    words[0] = target;
  }
}

/// False if `seen` has it already.
bool insert_identity(std::string& seen, const std::string& identity) {
  size_t place = 0;
  for (Reader reader(seen); !reader.at_end(); place = seen.size() - reader.rest().size()) {
    const int order = reader.bytes(reader.varint()).compare(identity);
    if (order == 0) return false;
    if (order > 0) break;
  }
  seen.insert(place, to_bytes(identity));
  return true;
}

}  // namespace

Conditions::Conditions(const Program& program)
    : program_(program),
      folds_(make_folds(program)),
      blank_{std::vector(program.memory_words, kNone), std::vector<Memory::Aggregate>(program.memory_folds)},
      calls_{.arena = &arena_, .now = program.now} {
  for (const Condition& condition : program.conditions) {
    tests_.push_back({condition.formula ? std::make_unique<SingleRow>(*condition.formula) : nullptr});
  }
}

void Conditions::open(const Partition& partition) {
  partition_ = &partition;
  for (Test& test : tests_) test.position = kNoPosition;
}

Truth Conditions::take(Position position, Label label, const Memory& before, RegisterSet wanted, Memory& after) {
  const bool by_attempt = label != kGap && program_.conditions[label].scope == Condition::Scope::Attempt;
  if (by_attempt) {
    wanted |= program_.conditions[label].reads;
  } else if (label != kGap) {
    if (const Truth truth = test_row(position, label); truth != Truth::True) return truth;
  }
  if (wanted != 0) {
    after.set(before);
    if (!record(position, label, wanted, after)) return Truth::Failed;
  }
  return by_attempt ? evaluate(position, label, &after) : Truth::True;
}

Truth Conditions::test_row(Position position, Label variable) {
  const Condition& condition = program_.conditions[variable];
  if (condition.scope == Condition::Scope::Nothing) return Truth::True;
  if (condition.scope == Condition::Scope::Row) {
    const Truth truth = program_.layout.truth(partition_->rows[position], condition.truth);
    if (truth != Truth::Failed) return truth;
  }
  Test& test = tests_[variable];
  if (test.position != position || test.truth == Truth::Failed) test.truth = evaluate(position, variable, nullptr);
  test.position = position;
  return test.truth;
}

/// With no `memory`, every slot navigates from the row under test.
Truth Conditions::evaluate(Position position, Label variable, const Memory* memory) {
  if (arena_.reserved_bytes() > 0) arena_.reset();
  const int64_t number = partition_->matches + 1;
  bool unknown = false;
  bool failed = false;
  SingleRow& kernel = *tests_[variable].kernel;
  const bool evaluated = kernel.run(calls_, [&](uint32_t index) -> const void* {
    const Slot& slot = program_.plan.slots[index];
    if (slot.kind == Slot::Kind::MatchNumber) return &number;
    const uint32_t place = memory != nullptr ? program_.registers[program_.register_of[index]].place : 0;
    if (slot.kind == Slot::Kind::Aggregate) {
      failed |= !folds_[index]->finish(calls_, memory->folds[place].state);
      return folds_[index]->result();
    }
    const int64_t target = memory != nullptr ? memory->words[place] : position;
    if (target < 0) return nullptr;
    if (slot.kind == Slot::Kind::Classifier) return program_.name(static_cast<Label>(target));
    unknown |= partition_->is_unknown(target + slot.shift);
    return value(slot, target);
  });
  if (unknown) return Truth::Unknown;
  if (failed || !evaluated) return Truth::Failed;
  const Column& result = kernel.results().columns.front();
  return result.nulls[0] == 0 && *result.as<bool>() ? Truth::True : Truth::False;
}

bool Conditions::record(Position position, Label label, RegisterSet registers, Memory& memory) {
  for (const Register& target : program_.registers) {
    if ((registers & target.bit) == 0) continue;
    const Slot& slot = program_.plan.slots[target.slot];
    if (slot.kind != Slot::Kind::Aggregate) {
      record_navigation(slot, std::span(memory.words).subspan(target.place, target.words), position, label);
    } else if (covers(slot.variables, label) && !record_aggregate(*folds_[target.slot], slot.call.distinct, position,
                                                                  label, memory.folds[target.place])) {
      return false;
    }
  }
  return true;
}

bool Conditions::record_aggregate(Fold& fold, bool distinct, Position position, Label label,
                                  Memory::Aggregate& aggregate) {
  arena_.reset();
  const Fold::Input input = fold.read(calls_, partition_->rows[position], label, partition_->matches + 1);
  if (input == Fold::Input::Counts && (!distinct || insert_identity(aggregate.seen, fold.identity()))) {
    fold.add(aggregate.state);
  }
  return input != Fold::Input::Failed;
}

uint32_t Conditions::value_words(const Slot& slot) {
  if (slot.kind != Slot::Kind::Column || slot.shift > 0) return 0;
  return slot.first ? 1 : slot.offset + 1;
}

const void* Conditions::value(const Slot& slot, Position position) const {
  return position < 0 ? nullptr : partition_->at(program_.layout, position + slot.shift, slot.column);
}

bool Conditions::same(const Memory& a, const Memory& b, RegisterSet live) const {
  if (live == 0) return true;
  for (const Register& one : program_.registers) {
    if ((live & one.bit) == 0) continue;
    const Slot& slot = program_.plan.slots[one.slot];
    if (slot.kind == Slot::Kind::Aggregate && a.folds[one.place] != b.folds[one.place]) return false;
    for (uint32_t i = 0; i < one.words; ++i) {
      const int64_t x = a.words[one.place + i];
      const int64_t y = b.words[one.place + i];
      if (x != y && (i >= value_words(slot) || !identical(slot.type, value(slot, x), value(slot, y)))) return false;
    }
  }
  return true;
}

uint64_t Conditions::hash(uint64_t seed, const Memory& memory, RegisterSet live) const {
  for (const Register& one : program_.registers) {
    if ((live & one.bit) == 0) continue;
    const Slot& slot = program_.plan.slots[one.slot];
    if (slot.kind == Slot::Kind::Aggregate) {
      seed = hash_bytes(hash_bytes(seed, memory.folds[one.place].state), memory.folds[one.place].seen);
    }
    for (uint32_t i = 0; i < one.words; ++i) {
      const int64_t word = memory.words[one.place + i];
      seed = i < value_words(slot) ? hash_datum(seed, slot.type.layout(), value(slot, word)) : hash_value(seed, word);
    }
  }
  return seed;
}

}  // namespace freshet::patterns
