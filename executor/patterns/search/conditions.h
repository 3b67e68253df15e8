#pragma once

#include <memory>
#include <vector>

#include "executor/patterns/search/fold.h"
#include "executor/patterns/search/partition.h"

namespace freshet::patterns {

/// Evaluates DEFINE, and keeps the registers that it reads. For one thread.
class Conditions {
 public:
  explicit Conditions(const Program& program);

  /// Names the partition that the other calls are about.
  void open(const Partition& partition);

  /// The memory of an attempt that has taken no row.
  const Memory& blank() const { return blank_; }

  /// Whether an attempt can map a row to `label`. If so, sets the `wanted` registers of `after`.
  Truth take(Position position, Label label, const Memory& before, RegisterSet wanted, Memory& after);

  /// The cause of the last Truth::Failed.
  Error failure() { return *calls_.error; }

  /// Whether DEFINE reads the same from two memories, in the `live` registers.
  bool same(const Memory& a, const Memory& b, RegisterSet live) const;
  uint64_t hash(uint64_t seed, const Memory& memory, RegisterSet live) const;

 private:
  struct Test {
    std::unique_ptr<SingleRow> kernel;
    Position position = kNoPosition;  // The last row tested, if the result is the same for all attempts.
    Truth truth = Truth::False;
  };

  Truth test_row(Position position, Label variable);
  Truth evaluate(Position position, Label variable, const Memory* memory);
  bool record(Position position, Label label, RegisterSet registers, Memory& memory);
  bool record_aggregate(Fold& fold, bool distinct, Position position, Label label, Memory::Aggregate& aggregate);

  /// How many of a register's first words stand for the value in a row that has come.
  static uint32_t value_words(const plan::Slot& slot);
  const void* value(const plan::Slot& slot, Position position) const;

  const Program& program_;
  const Partition* partition_ = nullptr;
  std::vector<Test> tests_;  // By variable.
  std::vector<std::unique_ptr<Fold>> folds_;
  Memory blank_;
  Arena arena_;
  CallContext calls_;
};

}  // namespace freshet::patterns
