#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "executor/patterns/formula.h"
#include "executor/patterns/row_layout.h"

namespace freshet::patterns {

/// A row's number within its partition. It starts again from 0 when an idle key has been forgotten.
using Position = int64_t;
inline constexpr Position kNoPosition = -1;

/// The variable that a row is mapped to.
using Label = uint32_t;
inline constexpr Label kGap = plan::Match::kMaxVariables;

inline bool covers(const std::vector<uint32_t>& variables, Label label) {
  return variables.empty() || std::ranges::find(variables, label) != variables.end();
}

/// One bit for each register. Those from the 64th on share the last.
using RegisterSet = uint64_t;

/// What an attempt remembers for a slot that DEFINE reads.
struct Register {
  uint32_t slot = 0;
  RegisterSet bit = 0;
  uint32_t place = 0;  ///< Its first word in a Memory, or for an aggregate its fold.
  uint32_t words = 0;
};

struct Condition {
  /// What the result depends on.
  enum class Scope : uint8_t { Nothing, Row, Neighbours, Attempt };

  Scope scope = Scope::Nothing;
  std::unique_ptr<Formula> formula;
  uint32_t truth = 0;     ///< Of the scope Row: where rows have the result.
  RegisterSet reads = 0;  ///< Of the scope Attempt.
};

/// All that is worked out from a plan before any row comes. It never changes, and threads and snapshots share it.
struct Program {
  using State = plan::Automaton::State;

  Program(FlowContext& context, const plan::Match& match, const Schema& input, const Schema& output);

  /// The event time of a row; 0 if there is none.
  int64_t time(Row row) const {
    if (!plan.time) return 0;
    if (const void* datum = layout.at(row, *plan.time)) return *static_cast<const int64_t*>(datum);
    return plan.order.front().nulls_first ? kTimeMinusInfinity : kTimeInfinity;
  }

  /// Of an attempt that starts at this time. Needs WITHIN.
  int64_t deadline(int64_t start) const {
    if (start == kTimeMinusInfinity) return start;
    return start > kTimeInfinity - *plan.within ? kTimeInfinity : start + *plan.within;
  }

  Label label(uint32_t state) const { return states[state].kind == State::Kind::Take ? states[state].variable : kGap; }
  const String* name(Label label) const { return label == kGap ? nullptr : &names[label]; }

  plan::Match plan;
  Schema input;
  Schema output;
  int64_t now = 0;
  bool plain_select = false;

  std::vector<State> states;
  std::vector<RegisterSet> live;  ///< By state: the registers whose present values DEFINE may still read.
  std::vector<bool> can_end;      ///< By state: at the end of the partition, a match can be completed from it.

  std::vector<String> names;          ///< By variable.
  std::vector<Condition> conditions;  ///< By variable.
  std::vector<Register> registers;
  std::vector<uint32_t> register_of;  ///< By slot.
  uint32_t memory_words = 0;
  uint32_t memory_folds = 0;

  std::vector<std::unique_ptr<Formula>> arguments;  ///< By slot, for the aggregates that have any.
  /// Gives output rows. After the slots it reads the columns in `passed`, and then whether the row is in a match.
  std::unique_ptr<Formula> measures;

  RowLayout layout;
  std::vector<plan::SortKey> ties;  ///< The order among rows of one time.

  Position lookbehind = 0;         ///< How far PREV reaches.
  Position lookahead = 0;          ///< How far NEXT reaches in DEFINE.
  bool numbered = false;           ///< MATCH_NUMBER() is read.
  bool defined_by_number = false;  ///< It is read in DEFINE.
  bool anchored = false;           ///< The pattern has a `^`.
};

}  // namespace freshet::patterns
