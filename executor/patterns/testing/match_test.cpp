// Sizes, limits, failures and what the operator tells of itself. Quadratic time would keep these from ending.

#include "executor/patterns/testing/rig.h"

namespace freshet::patterns::testing {
namespace {

using Lines = std::vector<std::string>;

constexpr int kLongRun = 100'000;

/// Each variable is true of the rows whose number is its own, and the measures are the first id and the length.
Match by_number(Pattern pattern) {
  Match match = view_of(std::move(pattern));
  for (int32_t i = 0; i < std::ssize(match.variables); ++i) {
    match.variables[i].condition = call("=", use(match, last(kNumber)), Expr::constant(integer(i)));
  }
  match.measures = {use(match, first(kId)), use(match, accumulate("count"))};
  return match;
}

/// Runs of numbers, on key 0, with times and ids that count from 0.
std::vector<Event> runs(std::initializer_list<std::pair<int32_t, int>> numbers_and_counts) {
  std::vector<Event> events;
  for (const auto& [number, count] : numbers_and_counts) {
    for (int i = 0; i < count; ++i) events.push_back({0, std::ssize(events), std::ssize(events), number});
  }
  return events;
}

Lines matches(const Match& match, std::span<const Event> events, size_t step_rows = 10'000) {
  Rig rig(match);
  for (size_t first = 0; first < events.size(); first += step_rows) {
    const auto some = events.subspan(first, std::min(step_rows, events.size() - first));
    rig.step(some, some.back().time);
  }
  rig.step({}, kTimeInfinity);
  EXPECT_TRUE(rig.failures.empty());
  return rig.sorted_rows();
}

TEST(Pattern, LongRunsThatNeverMatch) {
  const std::vector<Event> events = runs({{A, kLongRun}});
  EXPECT_EQ(matches(by_number(sequence({repeat(either({one(A), one(B)}), 0), one(C)})), events, 10), Lines{});
  EXPECT_EQ(matches(by_number(sequence({repeat(repeat(one(A), 1), 1), one(B)})), events), Lines{});
}

TEST(Pattern, StartsThatRememberEqualValuesShareAttempts) {
  Match match = by_number(sequence({one(A), gap(), one(B)}));
  match.variables[B].condition = call(">", use(match, last(kNumber)), use(match, last(kNumber, {A})));
  match.max_attempts = 10;
  EXPECT_EQ(matches(match, runs({{A, 5000}})), Lines{});
}

TEST(Pattern, OverlappingMatchesWithOneEnd) {
  Match match = by_number(sequence({one(A), gap(), one(B)}));
  match.skip = Match::Skip::ToNextRow;
  const Lines rows = matches(match, runs({{A, kLongRun}, {B, 1}}));
  ASSERT_EQ(rows.size(), kLongRun);
  EXPECT_EQ(rows.front(), "(0, 0, 100001)");
  EXPECT_EQ(rows.back(), "(0, 99999, 2)");
}

TEST(Pattern, LongMatchWithManyDeadEnds) {
  Match match = by_number(sequence({repeat(either({sequence({one(D), one(C)}), one(A), one(B)}), 0), one(C), one(C)}));
  match.variables[D].condition.reset();
  match.measures.push_back(use(match, last(kId, {A})));
  std::vector<Event> events = runs({{A, kLongRun}, {C, 2}});
  for (int i = 1; i < kLongRun; i += 2) events[i].number = B;
  EXPECT_EQ(matches(match, events), Lines{"(0, 0, 100002, 99998)"});
}

TEST(Pattern, LargeQuantifiers) {
  EXPECT_EQ(matches(by_number(sequence({repeat(one(A), 834, 834), repeat(one(B), 0)})),
                    runs({{A, 1700}, {B, 1}, {A, 834}, {B, 2}})),
            (Lines{"(0, 0, 834)", "(0, 1701, 836)", "(0, 834, 834)"}));
  Pattern optionals = sequence(std::vector(30, repeat(one(A), 0, 1)));
  optionals.parts.push_back(one(B));
  EXPECT_EQ(matches(by_number(optionals), runs({{A, 500}, {B, 1}})), Lines{"(0, 470, 31)"});
}

TEST(Pattern, RefusesWhatIsTooLarge) {
  const auto code = [](Pattern pattern) { return code_of([&] { plan::compile_pattern(view_of(pattern)); }); };
  EXPECT_EQ(code(repeat(repeat(one(A), 1000, 1000), 1000, 1000)), "54000");
  EXPECT_EQ(code(repeat(sequence({}), UINT32_MAX)), "54000");
  EXPECT_EQ(code({Pattern::Kind::Permutation, std::vector(12, one(A))}), "none");
  EXPECT_EQ(code({Pattern::Kind::Permutation, std::vector(70, one(A))}), "54000");
  EXPECT_EQ(code({Pattern::Kind::Permutation, std::vector(20, repeat(one(A), 1))}), "54000");
}

TEST(Pattern, Prints) {
  Match match = view_of(sequence({repeat(either({one(A), one(B)}), 1), gap({D}), one(C)}));
  match.absent = {D};
  EXPECT_EQ(plan::pattern_text(match), "(A | B)+ -> NOT D -> C -> NOT D");
  EXPECT_EQ(plan::automaton_text(view_of(sequence({one(A), repeat(one(B), 1)}))),
            (Lines{"0: take A, then 1", "1: take B, then 2", "2: try 1, else 3", "3: accept"}));
}

TEST(Pattern, KeyPastALimitIsReportedAndStartsAfresh) {
  Match match = by_number(sequence({one(A), gap(), one(B)}));
  match.max_rows = 50;
  std::vector<Event> events = runs({{A, 1}, {C, 60}, {A, 1}, {B, 1}});
  events.push_back({1, 0, 100, A});
  events.push_back({1, 70, 101, B});
  Rig rig(match, 3);
  rig.step(events, 70);
  EXPECT_EQ(rig.sorted_rows(), (Lines{"(0, 61, 2)", "(1, 100, 2)"}));
  ASSERT_EQ(rig.failures.size(), 1);
  EXPECT_EQ(rig.failures[0].error.code, "54000");
  EXPECT_EQ(rig.failures[0].input, "(0)");

  match = by_number(sequence({repeat(either({one(A), one(B)}), 1), one(C)}));
  match.variables[B] = match.variables[A];
  Slot remembered = last(kId, {A});
  remembered.offset = 40;
  match.variables[C].condition = call("<", use(match, remembered), Expr::constant(bigint(0)));
  match.max_attempts = 100;
  EXPECT_EQ(code_of([&] { Rig(match, Rig::kPlainSelect).step(runs({{A, 40}}), kTimeInfinity); }), "54000");
}

TEST(Pattern, FailingCondition) {
  Match match = by_number(sequence({repeat(one(B), 1), one(C)}));
  const Expr quotient = call("/", Expr::constant(integer(1)), use(match, last(kNumber)));
  match.variables[B].condition = call("=", quotient, Expr::constant(integer(1)));
  const std::vector<Event> events = runs({{1, 3}, {0, 1}, {1, 1}, {C, 1}});
  Rig view(match);
  for (const Event& event : events) view.step({&event, 1}, event.time);
  EXPECT_EQ(view.sorted_rows(), Lines{"(0, 4, 2)"});
  ASSERT_EQ(view.failures.size(), 1);
  EXPECT_EQ(view.failures[0].error.code, "22012");
  EXPECT_EQ(view.state().snapshot().entries(), 0);

  EXPECT_EQ(code_of([&] { Rig(match, Rig::kPlainSelect).step(events, kTimeInfinity); }), "22012");
  match.pattern = either({sequence({one(A), one(C)}), one(B)});  // B is tried on the first row, to no effect.
  Rig select(match, Rig::kPlainSelect);
  select.step(runs({{0, 1}, {C, 1}}), kTimeInfinity);
  EXPECT_EQ(select.sorted_rows(), Lines{"(0, 0, 2)"});
}

TEST(Pattern, ListsPartialMatchesAndForgetsIdleKeys) {
  Match match = by_number(sequence({repeat(one(A), 1), gap(), one(B), gap(), one(D)}));
  match.within = 100;
  Rig rig(match);
  rig.step(runs({{A, 3}, {C, 20}, {B, 1}}), 50);
  const MatchSnapshot snapshot = rig.state().snapshot();
  rig.step({}, 200);
  EXPECT_EQ(rig.state().snapshot().entries(), 0);

  std::vector<PartialMatch> listed;
  snapshot.partial_matches([&](const PartialMatch& partial) {
    listed.push_back(partial);
    return true;
  });
  ASSERT_EQ(listed.size(), 1);
  EXPECT_EQ(listed[0].key, "(0)");
  EXPECT_EQ(listed[0].matched, "A{3} -> B");
  EXPECT_EQ(listed[0].rows, 24);
  EXPECT_EQ(listed[0].deadline.as<int64_t>(), 100);
}

TEST(Pattern, ManySilentKeysAreCompactAndFire) {
  Match match = by_number(one(A));
  match.absent = {D};
  match.within = 10 * kLongRun;
  std::vector<Event> events = runs({{A, kLongRun}});
  for (Event& event : events) event.key = event.id;
  Rig rig(match, 3);
  rig.step(events, -1);
  rig.step({}, kLongRun);
  EXPECT_LT(rig.state().snapshot().bytes(), 70 * events.size());  // Two entries, with their slots.
  rig.step({}, *match.within + 4999);
  EXPECT_EQ(rig.sorted_rows().size(), 5000);
  EXPECT_EQ(rig.result_horizon, 5000);
}

TEST(Pattern, HeldRowsComeInOrderHoweverMany) {
  std::vector<Event> events = runs({{A, kLongRun}, {B, 1}});
  Rig rig(by_number(sequence({repeat(one(A), 1), one(B)})));
  rig.step(std::span(events).first(kLongRun), -1);
  rig.step(std::span(events).last(1), kTimeInfinity);
  EXPECT_EQ(rig.sorted_rows(), Lines{"(0, 0, 100001)"});
}

TEST(Pattern, WithNoOrderRowsAreTakenOnArrival) {
  Match match = by_number(sequence({one(A), one(B)}));
  match.order.clear();
  match.time.reset();
  match.frontier.reset();
  Rig rig(match);
  rig.step(std::vector<Event>{{0, 9, 1, A}, {0, 8, 0, B}}, 0);
  rig.step(std::vector<Event>{{0, 7, 2, B}}, 0);
  EXPECT_EQ(rig.sorted_rows(), Lines{"(0, 1, 2)"});
}

TEST(Pattern, CollectsValuesInOrder) {
  Match match = view_of(repeat(one(A), 1));
  Slot joined{.kind = Slot::Kind::Aggregate, .type = TypeId::Text};
  joined.call = {
      .kind = plan::AggregateCall::Kind::Collect, .distinct = true, .collected = {0, 1}, .order = {{0, true}}};
  for (const Collector* collector : find_collectors("string_agg")) {
    if (collector->result == TypeId::Text) joined.call.collector = {collector};
  }
  joined.arguments = {use(match, last(kText)), Expr::constant(Value::text("|"))};
  match.measures = {use(match, joined)};
  EXPECT_EQ(matches(match, runs({{1, 2}, {2, 1}})), Lines{"(0, text that is not inline 2|text that is not inline 1)"});
}

}  // namespace
}  // namespace freshet::patterns::testing
