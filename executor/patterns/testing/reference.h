#pragma once

// A backtracking matcher for one partition, which shares nothing with the operator.

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "executor/patterns/testing/plans.h"
#include "executor/rows.h"
#include "plan/evaluate.h"

namespace freshet::patterns::testing {

class Reference {
 public:
  /// Thrown when backtracking takes too long.
  struct Exhausted {};

  /// `events` are those taken so far, in order.
  Reference(const Match& match, std::vector<Event> events, int64_t horizon)
      : match_(match), pattern_(unrolled(match.pattern)), events_(std::move(events)), horizon_(horizon) {
    for (int covered = 0; start_ < size();) {
      taken_.clear();
      Outcome outcome = walk(pattern_, false, [this] { return watch(); });
      int next = start_ + 1;
      if (outcome == Outcome::Matched && (next = resumption()) <= start_) {
        ++impossible_skips;
        outcome = Outcome::Failed;
        next = start_ + 1;
      }
      if (outcome == Outcome::Pending || (outcome == Outcome::Matched && !show())) {
        undecided_since = events_[start_].time;
        return;
      }
      if (outcome == Outcome::Matched) {
        ++number_;
        covered = std::max(covered, position());
      } else if (match_.rows == Match::Rows::AllWithUnmatched && start_ >= covered) {
        rows.push_back(row(start_, std::nullopt));
      }
      start_ = next;
    }
  }

  std::vector<std::string> rows;
  size_t impossible_skips = 0;
  int64_t undecided_since = kTimeInfinity;

 private:
  enum class Outcome : uint8_t { Failed, Matched, Pending };
  using Rest = std::function<Outcome()>;
  static constexpr uint32_t kSkipped = 99;

  struct Taken {
    uint32_t label;
    bool hidden;
  };

  /// Leaves only the repetitions `?` and `+`. A gap is a repetition of a Gap node, which then stands for one row.
  static Pattern unrolled(Pattern pattern) {
    if (pattern.kind == Pattern::Kind::Gap) return repeat(repeat(pattern, 1, std::nullopt, true), 0, 1, true);
    for (Pattern& part : pattern.parts) part = unrolled(part);
    if (pattern.kind == Pattern::Kind::Permutation) {
      std::vector<size_t> order(pattern.parts.size());
      std::iota(order.begin(), order.end(), 0);
      Pattern orders = either({});
      do {
        Pattern& parts = orders.parts.emplace_back();
        for (const size_t i : order) parts.parts.push_back(pattern.parts[i]);
      } while (std::next_permutation(order.begin(), order.end()));
      return orders;
    }
    if (pattern.kind != Pattern::Kind::Repetition) return pattern;
    const Pattern& body = pattern.parts[0];
    Pattern whole = sequence(std::vector(pattern.min, body));
    if (!pattern.max) {
      const Pattern loop = repeat(body, 1, std::nullopt, pattern.reluctant);
      if (pattern.min == 0) return repeat(loop, 0, 1, pattern.reluctant);
      whole.parts.back() = loop;
      return whole;
    }
    Pattern optional;
    for (uint32_t i = pattern.min; i < *pattern.max; ++i)
      optional = repeat(sequence({body, optional}), 0, 1, pattern.reluctant);
    whole.parts.push_back(optional);
    return whole;
  }

  int size() const { return static_cast<int>(events_.size()); }
  int position() const { return start_ + static_cast<int>(taken_.size()); }
  bool ended() const { return horizon_ == kTimeInfinity; }
  int64_t deadline() const { return match_.within ? events_[start_].time + *match_.within : kTimeInfinity; }
  bool out_of_time() const { return (position() < size() ? events_[position()].time : horizon_) >= deadline(); }

  /// Tries each in turn, unless this path has made the same choice since its last row.
  Outcome choose(const Pattern& where, const std::vector<Rest>& options, bool reversed = false) {
    const std::tuple here(&where, position(), past_end_);
    if (!choices_.insert(here).second) return Outcome::Failed;
    Outcome outcome = Outcome::Failed;
    for (size_t i = 0; i < options.size() && outcome == Outcome::Failed; ++i) {
      outcome = options[reversed ? options.size() - 1 - i : i]();
    }
    choices_.erase(here);
    return outcome;
  }

  Outcome walk_from(const Pattern& parent, size_t part, bool hidden, const Rest& rest) {
    if (part == parent.parts.size()) return rest();
    return walk(parent.parts[part], hidden, [&] { return walk_from(parent, part + 1, hidden, rest); });
  }

  Outcome walk(const Pattern& pattern, bool hidden, const Rest& rest) {
    if (++effort_ > 20'000) throw Exhausted{};
    std::vector<Rest> options;
    switch (pattern.kind) {
      case Pattern::Kind::Variable:
        return take(pattern.variable, {}, hidden, rest);
      case Pattern::Kind::Gap:
        return take(kSkipped, pattern.forbidden, true, rest);
      case Pattern::Kind::Alternation:
        for (const Pattern& part : pattern.parts) options.emplace_back([&] { return walk(part, hidden, rest); });
        return choose(pattern, options);
      case Pattern::Kind::Repetition:
        if (!pattern.max) {
          return walk(pattern.parts[0], hidden, [&] {
            return choose(pattern, {[&] { return walk(pattern, hidden, rest); }, rest}, pattern.reluctant);
          });
        }
        return choose(pattern, {[&] { return walk(pattern.parts[0], hidden, rest); }, rest}, pattern.reluctant);
      case Pattern::Kind::Start:
        return position() == 0 ? rest() : Outcome::Failed;
      case Pattern::Kind::End: {
        if (position() < size()) return Outcome::Failed;
        const bool was_past = std::exchange(past_end_, true);
        const Outcome outcome = rest();
        past_end_ = was_past;
        return outcome == Outcome::Failed || ended() ? outcome : Outcome::Pending;
      }
      default:
        return walk_from(pattern, 0, hidden || pattern.kind == Pattern::Kind::Exclusion, rest);
    }
  }

  Outcome take(uint32_t label, const std::vector<uint32_t>& forbidden, bool hidden, const Rest& rest) {
    if (past_end_ || out_of_time()) return Outcome::Failed;
    if (position() == size()) return Outcome::Pending;
    for (const uint32_t variable : forbidden) {
      const Outcome outcome = test(variable);
      if (outcome != Outcome::Failed) return outcome == Outcome::Matched ? Outcome::Failed : outcome;
    }
    Outcome outcome = test(label);
    if (outcome != Outcome::Matched) return outcome;
    taken_.push_back({label, hidden});
    outcome = rest();
    if (outcome != Outcome::Matched) taken_.pop_back();
    return outcome;
  }

  Outcome watch() {
    if (match_.absent.empty() || past_end_ || out_of_time()) return Outcome::Matched;
    const Outcome outcome = take(kSkipped, match_.absent, true, [this] { return watch(); });
    if (outcome == Outcome::Matched) taken_.pop_back();
    return outcome;
  }

  Outcome test(uint32_t label) {
    if (label == kSkipped || !match_.variables[label].condition) return Outcome::Matched;
    taken_.push_back({label, false});
    unknown_ = false;
    const Value value = evaluate(*match_.variables[label].condition, position());
    taken_.pop_back();
    return unknown_ ? Outcome::Pending : !value.is_null() && value.as<bool>() ? Outcome::Matched : Outcome::Failed;
  }

  std::vector<int> rows_of(const std::vector<uint32_t>& variables, int upto) const {
    std::vector<int> found;
    for (int at = start_; at < upto; ++at) {
      if (variables.empty() || std::ranges::count(variables, taken_[at - start_].label) > 0) found.push_back(at);
    }
    return found;
  }

  Value evaluate(Expr root, int upto) {
    plan::walk(root, [&](Expr& expr) {
      if (expr.kind == Expr::Kind::Column) expr = Expr::constant(read(match_.slots[expr.index], upto));
    });
    return plan::evaluate(root);
  }

  Value read(const Slot& slot, int upto) {
    if (slot.kind == Slot::Kind::MatchNumber) return bigint(number_);
    if (slot.kind == Slot::Kind::RowTime) {
      return Value::of(slot.type, match_.absent.empty() ? events_[std::max(start_, position() - 1)].time : deadline());
    }
    const std::vector<int> found = rows_of(slot.variables, slot.final ? position() : upto);
    if (slot.kind == Slot::Kind::Aggregate) return aggregate(slot, found);
    if (slot.offset >= found.size()) return Value(slot.type);
    const int at = found[slot.first ? slot.offset : found.size() - 1 - slot.offset] + slot.shift;
    if (slot.kind == Slot::Kind::Column) {
      unknown_ |= at >= size() && !ended();
      return at >= 0 && at < size() ? events_[at].values()[slot.column] : Value(slot.type);
    }
    if (at < start_ || at >= position() || taken_[at - start_].label == kSkipped) return Value(slot.type);
    return Value::text(match_.variables[taken_[at - start_].label].name);
  }

  /// Knows count, the sum of integers, and the least and greatest of texts.
  Value aggregate(const Slot& slot, const std::vector<int>& found) {
    Values values;
    for (const int at : found) {
      const Value value = slot.arguments.empty() ? integer(1) : evaluate(slot.arguments[0], at + 1);
      if (!value.is_null() && (!slot.call.distinct || std::ranges::count(values, value) == 0)) values.push_back(value);
    }
    const bool accumulates = slot.call.kind == plan::AggregateCall::Kind::Accumulate;
    if (accumulates && slot.call.accumulator->name == "count") return bigint(std::ssize(values));
    if (values.empty()) return Value(slot.type);
    if (accumulates) {
      int64_t sum = 0;
      for (const Value& value : values) sum += value.as<int32_t>();
      return bigint(sum);
    }
    std::ranges::sort(values, {}, [](const Value& value) { return value.as<String>().view(); });
    return slot.call.kind == plan::AggregateCall::Kind::Min ? values.front() : values.back();
  }

  int resumption() const {
    if (taken_.empty() || match_.skip == Match::Skip::ToNextRow) return start_ + 1;
    if (match_.skip == Match::Skip::PastLastRow) return position();
    const std::vector<int> found = rows_of(match_.skip_variables, position());
    return found.empty() ? -1 : match_.skip == Match::Skip::ToFirst ? found.front() : found.back();
  }

  std::string row(int at, std::optional<int> upto) {
    Values values;
    for (const uint32_t column : match_.passed) values.push_back(events_[at].values()[column]);
    for (const Expr& measure : match_.measures) values.push_back(upto ? evaluate(measure, *upto) : Value(measure.type));
    return describe_values(values);
  }

  bool show() {
    unknown_ = false;
    std::vector<std::string> shown;
    if (match_.rows == Match::Rows::One || (taken_.empty() && match_.rows != Match::Rows::AllOmitEmpty)) {
      shown.push_back(row(start_, position()));
    }
    for (int at = start_; at < position() && match_.rows != Match::Rows::One; ++at) {
      if (!taken_[at - start_].hidden) shown.push_back(row(at, at + 1));
    }
    if (!unknown_) rows.insert(rows.end(), shown.begin(), shown.end());
    return !unknown_;
  }

  const Match& match_;
  Pattern pattern_;
  std::vector<Event> events_;
  int64_t horizon_;

  int start_ = 0;
  int64_t number_ = 1;
  std::vector<Taken> taken_;
  std::set<std::tuple<const Pattern*, int, bool>> choices_;
  bool past_end_ = false;  // A `$` has been passed.
  bool unknown_ = false;   // NEXT has read a row that has not come.
  size_t effort_ = 0;
};

}  // namespace freshet::patterns::testing
