#include <gtest/gtest.h>

#include "executor/operators/expand.h"
#include "executor/testing.h"

namespace freshet::testing {
namespace {

constexpr int64_t kEndless = int64_t{1} << 60;

plan::Node one(int64_t value) { return values({{{value}, 1}}, 1); }
plan::Node reference(uint32_t id) { return {plan::Reference{id, {0}}, {}, bigints(1)}; }
plan::Node limit(const plan::Node& input, int64_t rows) {
  return {plan::Sort{.limit = number(rows)}, {input}, input.schema};
}
plan::Node filter(const plan::Node& input, const plan::Expr& condition) {
  return {plan::Filter{condition}, {input}, input.schema};
}

/// Each row of two columns, and then the numbers from its first to its second.
plan::Node expand_series(const plan::Node& bounds) {
  plan::Expand::Call series{.arguments = {0, 1}};
  for (const SetFunction* function : find_set_functions("generate_series")) {
    if (function->parameters == std::vector{TypeId::Int64, TypeId::Int64}) series.function = {function};
  }
  return {plan::Expand{{series}}, {bounds}, bigints(3)};
}
plan::Node series(int64_t last) { return project(expand_series(values({{{1, last}, 1}}, 2)), {column(2)}); }

plan::Node counting_for_ever() {
  return {plan::Recursive{1}, {one(1), project(reference(1), {call("+", column(0), number(1))})}, bigints(1)};
}

TEST(Recursion, StopsUnderALimit) {
  const Bag first{{{1}, 1}, {{2}, 1}, {{3}, 1}};
  EXPECT_EQ(select(limit(counting_for_ever(), 3)), first);
  EXPECT_EQ(select({plan::With{2}, {counting_for_ever(), limit(reference(2), 3)}, bigints(1)}), first);
}

TEST(Recursion, DistinctEndsACycle) {
  const plan::Node step = project(reference(1), {call("%", call("+", column(0), number(1)), number(3))});
  EXPECT_EQ(select({plan::Recursive{1, true}, {values({{{0}, 5}}, 1), step}, bigints(1)}),
            (Bag{{{0}, 1}, {{1}, 1}, {{2}, 1}}));
}

TEST(Recursion, IndexesWhatNoRoundChangesOnlyOnce) {
  constexpr int64_t kLinks = 5000;
  const plan::Node links = project(series(kLinks), {column(0), call("+", column(0), number(1))});
  const plan::Join join{.keys = {{0, 0}}};
  for (const plan::Node& step : {project({join, {reference(1), links}, bigints(3)}, {column(2)}),
                                 project({join, {links, reference(1)}, bigints(3)}, {column(1)})}) {
    int64_t batches = 0;  // A round passes one through each of its six nodes. Indexing anew would add fifteen.
    EXPECT_EQ(select({plan::Recursive{1}, {one(1), step}, bigints(1)}, [&] { ++batches; }).size(), kLinks + 1);
    EXPECT_LT(batches, 7 * kLinks);
  }
}

TEST(Query, LongLoopsNoticeCancellation) {
  const plan::Expr never = call("<", column(0), number(0));
  const plan::Node cross{plan::Join{.condition = never}, {series(2000), series(2000)}, bigints(2)};
  for (const plan::Node& root : {filter(counting_for_ever(), never), filter(series(kEndless), never), cross}) {
    int checks = 0;
    const auto cancel_soon = [&] {
      if (++checks == 20) throw Error(sqlstate::kQueryCanceled, "canceled");
    };
    EXPECT_THROW(select(root, cancel_soon), Error);
    EXPECT_EQ(checks, 20);
  }
}

TEST(Query, AJoinStopsItsLeftInputUnderALimit) {
  EXPECT_EQ(select(limit({plan::Join{}, {series(kEndless), one(7)}, bigints(2)}, 2)), (Bag{{{1, 7}, 1}, {{2, 7}, 1}}));
}

TEST(With, FeedsEveryReference) {
  const auto twice = [](const plan::Node& rows) {
    return plan::Node{plan::With{1}, {rows, {plan::Union{}, {reference(1), reference(1)}, bigints(1)}}, bigints(1)};
  };
  EXPECT_EQ(select(twice(one(4))), (Bag{{{4}, 2}}));
  TestView view(twice(scan(1, 1)));
  view.step({{1, {{{4}, 3}}}});
  EXPECT_EQ(view.rows, (Bag{{{4}, 6}}));
}

TEST(Expand, InAViewLeavesOutAllOfARowThatGivesTooMany) {
  TestView view(expand_series(scan(1, 2)));
  view.step({{1, {{{1, 2}, 1}, {{0, kMaxExpansionInView}, 1}, {{1, 3000}, 1}, {{1, std::nullopt}, 1}}}});
  EXPECT_EQ(view.rows.size(), 3002);
  EXPECT_EQ(view.failures.size(), 1);
  view.step({{1, {{{0, kMaxExpansionInView}, -1}, {{1, 3000}, -1}}}});
  EXPECT_EQ(view.rows, (Bag{{{1, 2, 1}, 1}, {{1, 2, 2}, 1}}));
  EXPECT_TRUE(view.failures.empty());
}

TEST(Values, InAViewLeavesOutARowThatFails) {
  TestView view({plan::Values{{{number(1)}, {call("/", number(1), number(0))}, {number(3)}}}, {}, bigints(1)});
  view.step({});
  EXPECT_EQ(view.rows, (Bag{{{1}, 1}, {{3}, 1}}));
  EXPECT_EQ(view.failures, (std::map<std::string, int64_t>{{"row 2 of VALUES", 1}}));
}

}  // namespace
}  // namespace freshet::testing
