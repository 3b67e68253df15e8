// Random patterns on random disordered input. After every step the operator must have shown exactly what the
// reference can decide. FRESHET_TEST_PATTERN_SEEDS sets the number of cases.

#include <map>

#include "executor/patterns/testing/reference.h"
#include "executor/patterns/testing/rig.h"

namespace freshet::patterns::testing {
namespace {

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  int below(int bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int count) { return below(count) == 0; }

  Match match() {
    Match match = view_of(sequence({pattern(below(3)), pattern(below(4))}));
    for (Match::Variable& variable : match.variables) {
      if (!one_in(6)) variable.condition = condition(match);
    }
    if (one_in(2)) match.within = 1 + below(30);
    if (match.within && one_in(3)) match.absent = {D};
    if (one_in(5)) match.order.push_back({kNumber, one_in(2), one_in(2)});
    match.rows = one_in(2) ? Match::Rows::One : static_cast<Match::Rows>(below(4));
    if (match.rows != Match::Rows::One) match.passed.push_back(kId);
    match.skip = static_cast<Match::Skip>(below(one_in(2) ? 2 : 4));
    match.skip_variables = {variable()};

    for (const Slot& slot : {first(kId), last(kId), last(kId, {A}), first(kId, {B})})
      match.measures.push_back(use(match, slot));
    for (int i = below(4); i > 0; --i) {
      Slot measure = one_in(6) ? Slot{.kind = Slot::Kind::RowTime, .type = TypeId::Timestamp} : slot(match);
      measure.final = one_in(3);
      match.measures.push_back(use(match, measure));
    }
    return match;
  }

 private:
  uint32_t variable() { return below(3); }

  Pattern pattern(int depth) {
    if (depth == 0)
      return one_in(15) ? Pattern{.kind = std::array{Pattern::Kind::Start, Pattern::Kind::End,
                                                     Pattern::Kind::Sequence}[below(3)]}
                        : one(variable());
    const auto part = [&] { return pattern(below(depth)); };
    const auto min = static_cast<uint32_t>(below(3));
    switch (below(10)) {
      case 0:
        return sequence({part(), part()});
      case 1:
      case 2:
        return either({part(), part()});
      case 3:
        return {Pattern::Kind::Permutation,
                one_in(2) ? std::vector{part(), part()} : std::vector{one(B), one(A), one(variable())}};
      case 4:
        return {Pattern::Kind::Exclusion, {part()}};
      case 5:
        return sequence({part(), one_in(2) ? gap() : gap({D}), part()});
      case 6:
        return repeat(part(), min, std::max(min + below(3), 1U), one_in(3));
      default:
        return repeat(part(), min, std::nullopt, one_in(3));
    }
  }

  Slot slot(Match& match) {
    const Slot classifier{.kind = Slot::Kind::Classifier, .type = TypeId::Text};
    if (one_in(12)) return {.kind = Slot::Kind::MatchNumber, .type = TypeId::Int64};
    Slot slot = one_in(5) ? classifier : last(one_in(5) ? kText : kNumber);
    if (one_in(3)) {
      slot = aggregate(use(match, slot));
    } else {
      slot.first = one_in(3);
      slot.offset = one_in(4) ? below(3) : 0;
      slot.shift = one_in(3) ? below(5) - 2 : 0;
    }
    if (!one_in(3)) slot.variables = one_in(4) ? std::vector<uint32_t>{A, C} : std::vector{variable()};
    return slot;
  }

  Slot aggregate(const Expr& argument) {
    if (one_in(4)) return accumulate("count");
    Slot slot = accumulate(argument.type == TypeId::Int32 && one_in(2) ? "sum" : "count", argument);
    slot.call.distinct = one_in(3);
    if (argument.type == TypeId::Text && one_in(2)) {
      slot.type = TypeId::Text;
      slot.call = {.kind = one_in(2) ? plan::AggregateCall::Kind::Min : plan::AggregateCall::Kind::Max, .argument = 0};
    }
    return slot;
  }

  Expr condition(Match& match) {
    const Expr left = use(match, one_in(2) ? last(kNumber) : slot(match));
    Expr right = use(match, slot(match));
    if (right.type != left.type || one_in(3)) {
      const Value text = one_in(2) ? Value::text("B") : Event{.number = 2}.values()[kText];
      right = Expr::constant(left.type == TypeId::Text    ? text
                             : left.type == TypeId::Int32 ? integer(below(5))
                                                          : bigint(1 + below(5)));
    }
    const Expr comparison = call(std::array{"<=", ">=", "<>", "<", "="}[below(5)], left, right);
    if (one_in(2)) return comparison;
    return {.kind = Expr::Kind::Coalesce,
            .type = TypeId::Bool,
            .arguments = {comparison, Expr::constant(Value::of(TypeId::Bool, true))}};
  }

  Random random_;
};

struct Expected {
  std::vector<std::string> rows;
  size_t failures = 0;
  size_t undecided_keys = 0;
  int64_t horizon = 0;
};

Expected expect(const Match& match, std::vector<Event> events, int64_t horizon) {
  const bool by_number = match.order.size() > 1;
  std::ranges::sort(events, {}, [&](const Event& event) {
    if (!by_number) return std::tuple(event.time, 0, event.id);
    if (!event.number) return std::tuple(event.time, match.order[1].nulls_first ? -100 : 100, event.id);
    return std::tuple(event.time, match.order[1].descending ? -*event.number : *event.number, event.id);
  });
  std::map<int64_t, std::vector<Event>> partitions;
  for (const Event& event : events) {
    if (by_number ? event.time < horizon : event.time <= horizon) partitions[event.key].push_back(event);
  }
  Expected expected{.horizon = horizon};
  for (const auto& [key, rows] : partitions) {
    const Reference reference(match, rows, horizon);
    expected.rows.insert(expected.rows.end(), reference.rows.begin(), reference.rows.end());
    expected.failures += reference.impossible_skips;
    expected.undecided_keys += reference.undecided_since != kTimeInfinity ? 1 : 0;
    expected.horizon = std::min(expected.horizon, reference.undecided_since);
  }
  std::ranges::sort(expected.rows);
  return expected;
}

void check_select(const Match& match, const std::vector<Event>& events) {
  const Expected expected = expect(match, events, kTimeInfinity);
  Rig rig(match, Rig::kPlainSelect);
  ASSERT_EQ(code_of([&] { rig.step(events, kTimeInfinity); }), expected.failures > 0 ? "22000" : "none");
  if (expected.failures == 0) ASSERT_EQ(rig.sorted_rows(), expected.rows);
}

void check_view(uint32_t seed, CheckpointStore& store) {
  Generator random(seed);
  const Match match = random.match();
  SCOPED_TRACE("seed " + std::to_string(seed) + ": " + plan::pattern_text(match));
  const int keys = 1 + random.below(3);
  Rig rig(match, random.one_in(2) ? 1 : 3);
  std::vector<Event> events;
  int64_t horizon = 0;
  for (int steps = 2 + random.below(14); steps >= 0; --steps) {
    const size_t old = events.size();
    for (int i = random.below(8); i > 0; --i) {
      events.push_back({random.below(keys), horizon + random.below(8), std::ssize(events)});
      if (!random.one_in(10)) events.back().number = random.below(5);
    }
    horizon = steps == 0 ? kTimeInfinity : horizon + random.below(7);
    const Expected expected = expect(match, events, horizon);
    rig.step(std::span(events).subspan(old), horizon);
    ASSERT_EQ(rig.sorted_rows(), expected.rows) << "at horizon " << horizon;
    ASSERT_EQ(rig.failures.size(), expected.failures);
    ASSERT_EQ(rig.result_horizon, expected.horizon);

    size_t listed = 0;
    rig.state().snapshot().partial_matches([&](const PartialMatch&) { return ++listed > 0; });
    ASSERT_EQ(listed, expected.undecided_keys);
    ASSERT_EQ(rig.state().waiting_keys(), expected.undecided_keys);
    if (random.one_in(10)) rig.restart(store, seed, random.one_in(2) ? 1 : 3);
  }
  ASSERT_EQ(rig.state().snapshot().entries(), 0);
  check_select(match, events);
}

TEST(PatternProperty, AgreesWithBacktrackingAfterEveryStep) {
  const char* wanted = std::getenv("FRESHET_TEST_PATTERN_SEEDS");
  const uint32_t seeds = wanted != nullptr ? std::stoul(wanted) : 400;
  const TemporaryFolder folder;
  CheckpointStore store(folder.path());
  uint32_t abandoned = 0;
  for (uint32_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    try {
      check_view(seed, store);
    } catch (const Reference::Exhausted&) {
      ++abandoned;
    }
  }
  EXPECT_LT(abandoned, seeds / 10);
}

}  // namespace
}  // namespace freshet::patterns::testing
