#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "executor/testing.h"

namespace freshet::testing {
namespace {

using Kind = plan::WindowCall::Kind;
using CallKind = plan::AggregateCall::Kind;
using Unit = plan::Frame::Unit;
using Exclusion = plan::Frame::Exclusion;
using Edge = plan::Frame::Edge;

constexpr RelationId kStream = 1;
enum : uint32_t { kKey, kTime, kValue, kArrival, kWidth };

plan::Node stream() {
  plan::Node node = scan(kStream, kWidth);
  node.properties.append_only = true;
  return node;
}

plan::Frontier frontier(uint32_t column) {
  return {column, {.kind = plan::Expr::Kind::Watermark, .type = TypeId::Int64, .index = kStream}};
}

plan::WindowCall aggregate(std::string_view name, const plan::Frame& frame) {
  plan::WindowCall call{.aggregate = {.argument = kValue}, .frame = frame};
  if (name != "bit_xor") {
    call.aggregate.kind = name == "min" ? CallKind::Min : CallKind::Max;
    return call;
  }
  for (const Accumulator* overload : find_accumulators(name)) {
    if (overload->parameter == TypeId::Int64) call.aggregate.accumulator.entry = overload;
  }
  return call;
}

/// Gives the stream's columns and then the calls. The offset of a RANGE, a lag or a lead is in its frame's edges.
plan::Node window(std::vector<plan::WindowCall> calls) {
  std::vector<plan::Expr> inputs;
  for (uint32_t i = 0; i < kWidth; ++i) inputs.push_back(column(i));
  std::vector<plan::Expr> outputs = inputs;
  const auto add_input = [&](plan::Expr value) {
    inputs.push_back(std::move(value));
    return static_cast<uint32_t>(inputs.size() - 1);
  };
  for (plan::WindowCall& each : calls) {
    if (each.kind == Kind::Lag || each.kind == Kind::Lead) {
      const auto offset = static_cast<int32_t>(each.frame.start.offset);
      each.arguments.push_back(add_input(plan::Expr::constant(Value::of(TypeId::Int32, offset))));
    }
    for (Edge* edge : {&each.frame.start, &each.frame.end}) {
      const bool back = edge->kind == Edge::Kind::Preceding;
      if (each.frame.unit != Unit::Range || (!back && edge->kind != Edge::Kind::Following)) continue;
      edge->limit = add_input(call(back ? "-" : "+", column(kTime), number(edge->offset)));
    }
  }
  plan::Node input = project(stream(), inputs);
  input.properties.append_only = true;
  for (size_t i = 0; i < inputs.size(); ++i) input.schema[i].type = inputs[i].type;
  Schema schema = input.schema;
  for (size_t i = 0; i < calls.size(); ++i) {
    outputs.push_back(column(static_cast<uint32_t>(schema.size())));
    schema.push_back({.type = TypeId::Int64});
  }
  const plan::Window op{
      .partition = {kKey}, .order = {{kTime}}, .calls = calls, .arrival = kArrival, .settles = frontier(kTime)};
  return project({op, {input}, schema}, outputs);
}

int64_t distance(const Edge& edge) {
  constexpr int64_t kFar = 1'000'000;
  const int64_t distances[] = {-kFar, -edge.offset, 0, edge.offset, kFar};
  return distances[static_cast<size_t>(edge.kind)];
}

/// `groups` numbers the peers among `rows`, from 1.
std::optional<int64_t> naive_call(const plan::WindowCall& call, const std::vector<Row>& rows,
                                  const std::vector<int64_t>& groups, size_t at) {
  if (call.kind == Kind::RowNumber) return at + 1;
  if (call.kind == Kind::DenseRank) return groups[at];
  if (call.kind == Kind::Rank) return std::ranges::find(groups, groups[at]) - groups.begin() + 1;
  if (call.kind == Kind::Lag || call.kind == Kind::Lead) {
    const size_t other = at + static_cast<size_t>(call.frame.start.offset * (call.kind == Kind::Lag ? -1 : 1));
    return other < rows.size() ? rows[other][kValue] : std::nullopt;
  }
  const plan::Frame& frame = call.frame;
  const auto place = [&](size_t row) {
    return frame.unit == Unit::Rows    ? static_cast<int64_t>(row)
           : frame.unit == Unit::Range ? *rows[row][kTime]
                                       : groups[row];
  };
  const int64_t least = place(at) + distance(frame.start);
  const int64_t most = place(at) + distance(frame.end);
  std::optional<int64_t> result;
  for (size_t row = 0; row < rows.size() && place(row) <= most; ++row) {
    const bool peer = groups[row] == groups[at];
    const bool excluded[] = {false, row == at, peer, peer && row != at};
    if (place(row) < least || excluded[static_cast<size_t>(frame.exclusion)]) continue;
    const std::optional<int64_t> value = rows[row][kValue];
    if (call.kind == Kind::FirstValue) return value;
    if (call.kind == Kind::LastValue || !result) {
      result = value;
    } else if (value) {
      const int64_t folded[] = {*result ^ *value, std::min(*result, *value), std::max(*result, *value)};
      result = folded[static_cast<size_t>(call.aggregate.kind)];
    }
  }
  return result;
}

Bag naive_window(const std::vector<plan::WindowCall>& calls, std::map<int64_t, std::vector<Row>>& partitions) {
  Bag result;
  for (auto& [key, rows] : partitions) {
    std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row[kTime], row[kArrival]); });
    std::vector<int64_t> groups{1};
    for (size_t i = 1; i < rows.size(); ++i) groups.push_back(groups.back() + (rows[i][kTime] != rows[i - 1][kTime]));
    for (size_t i = 0; i < rows.size(); ++i) {
      Row row = rows[i];
      for (const plan::WindowCall& call : calls) row.push_back(naive_call(call, rows, groups, i));
      add(result, row, 1);
    }
  }
  return result;
}

plan::WindowCall random_call(const auto& below, bool wide) {
  plan::Frame frame{.unit = static_cast<Unit>(below(3)), .exclusion = static_cast<Exclusion>(below(2) * below(4))};
  do {
    frame.start = {static_cast<Edge::Kind>(below(2) * below(4)), below(below(4) == 0 ? 25 : 4)};
    frame.end = {static_cast<Edge::Kind>(1 + below(3)), below(4)};
  } while (frame.start.kind > frame.end.kind);
  if (wide) frame.start = {Edge::Kind::Preceding, below(frame.unit == Unit::Range ? 80 : 250)};
  for (Edge* edge : {&frame.start, &frame.end}) {
    if (edge->kind == Edge::Kind::CurrentRow) edge->offset = 0;
  }
  constexpr Kind kKinds[] = {Kind::RowNumber, Kind::Rank,       Kind::DenseRank, Kind::Lag,
                             Kind::Lead,      Kind::FirstValue, Kind::LastValue};
  constexpr std::string_view kNames[] = {"bit_xor", "min", "max"};
  if (below(2) == 0) return aggregate(kNames[below(3)], frame);
  return {.kind = kKinds[below(std::ssize(kKinds))], .arguments = {kValue}, .frame = frame};
}

TEST(SettlingWindow, EqualsTheQueryAtEveryCommit) {
  for (uint32_t seed = 0; seed < 90; ++seed) {
    const bool wide = seed >= 60;
    std::mt19937 random(seed);
    const auto below = [&](int64_t limit) { return static_cast<int64_t>(random()) % limit; };
    std::vector<plan::WindowCall> calls;
    for (int64_t count = 1 + below(3); count > 0; --count) calls.push_back(random_call(below, wide && count < 3));
    TestView view(window(calls), 1 + seed % 3);
    const int64_t disorder = 1 + below(wide ? 8 : 40);
    std::map<int64_t, std::vector<Row>> partitions;
    int64_t& horizon = view.horizons[kStream];
    for (int64_t commit = 0, arrival = 0; commit < 30; ++commit) {
      Changes changes;
      for (int64_t count = below(wide ? 30 : 12); count > 0; --count) {
        Row row{below(8) / 7, horizon + below(disorder), below(1000), ++arrival};
        if (below(8) == 0) row[kValue].reset();
        for (int64_t copies = 1 + below(10) / 9; copies > 0; --copies) {
          partitions[*row[kKey]].push_back(row);
          changes.emplace_back(row, 1);
        }
      }
      horizon += below(20) == 0 ? 60 : below(3);
      view.step({{kStream, changes}});
      ASSERT_EQ(view.rows, naive_window(calls, partitions)) << "seed " << seed << ", commit " << commit;
    }
  }
}

/// Feeds a row for each tick of the horizon and the clock, and gives the most entries ever kept.
size_t peak_entries(TestView& view, int64_t rows_of_a_key) {
  size_t peak = 0;
  for (int64_t time = 0; time < 1000; ++time) {
    view.horizons = {{kStream, time - 5}, {plan::kClockId, time}};
    view.step({{kStream, {{Row{time / rows_of_a_key, time, time % 7, time}, 1}}}});
    peak = std::max(peak, view.stored_entries());
  }
  return peak;
}

void pass_time(TestView& view) {
  view.horizons = {{kStream, 2000}, {plan::kClockId, 2000}};
  view.step({});
}

TEST(SettlingWindow, RunningCallsKeepFewRows) {
  TestView view(window({aggregate("max", {}), {.kind = Kind::RowNumber}}));
  EXPECT_LT(peak_entries(view, 1000), 20);
  pass_time(view);
  EXPECT_EQ(view.stored_entries(), 1);
  EXPECT_TRUE(view.rows.contains({0, 999, 5, 999, 6, 1000}));
}

TEST(SettlingWindow, ARangeFreesSilentKeys) {
  TestView view(window({aggregate("min", {.start = {Edge::Kind::Preceding, 10}})}), 3);
  EXPECT_LT(peak_entries(view, 3), 50);
  pass_time(view);
  EXPECT_EQ(view.stored_entries(), 0);
  EXPECT_EQ(view.rows.size(), 1000);
}

TEST(SettlingWindow, RowsFreeIdleKeys) {
  TestView view(window({aggregate("min", {.unit = Unit::Rows, .start = {Edge::Kind::Preceding, 2}})}), 3, 20);
  EXPECT_LT(peak_entries(view, 3), 60);
  pass_time(view);
  EXPECT_EQ(view.stored_entries(), 0);
  EXPECT_EQ(view.rows.size(), 1000);
}

plan::Node latest(uint32_t key, std::optional<plan::Frontier> closes = {}) {
  const plan::TopN op{.partition = {key}, .order = {{kArrival, true}}, .limit = 1, .closes = std::move(closes)};
  return {op, {stream()}, bigints(kWidth)};
}

TEST(BoundedTopN, DedupeKeepsOneRowForEachKey) {
  TestView view(latest(kKey), 2);
  EXPECT_EQ(peak_entries(view, 100), 10);
  EXPECT_TRUE(view.rows.contains({9, 999, 5, 999}));
}

TEST(BoundedTopN, ClosedAndIdlePartitionsLeaveTheirRows) {
  TestView closing(latest(kTime, frontier(kTime)), 2);
  TestView idling(latest(kTime), 2, 5);
  for (TestView* view : {&closing, &idling}) {
    EXPECT_LT(peak_entries(*view, 1), 20);
    pass_time(*view);
    EXPECT_EQ(view->stored_entries(), 0);
    EXPECT_EQ(view->rows.size(), 1000);
  }
}

TEST(IdleGroups, AreTakenBackAndStartAfresh) {
  constexpr int64_t kTtl = 10;
  const plan::Aggregate op{.key_count = 1, .calls = {aggregate("max", {}).aggregate}};
  TestView view({op, {stream()}, bigints(2)}, 3, kTtl);
  std::mt19937 random(1);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random()) % limit; };
  std::map<int64_t, std::pair<int64_t, int64_t>> groups;  // The greatest value, and when the last came.
  int64_t& clock = view.horizons[plan::kClockId];
  for (int commit = 0; commit < 300; ++commit) {
    clock += below(4);
    Changes changes;
    for (int64_t count = below(6); count > 0; --count) {
      const Row row{below(20), 0, below(1000), 0};
      changes.emplace_back(row, 1);
      auto& [greatest, touched] = groups[*row[kKey]];
      greatest = std::max(greatest, *row[kValue]);
      touched = clock;
    }
    std::erase_if(groups, [&](const auto& group) { return group.second.second + kTtl <= clock; });
    view.step({{kStream, changes}});
    Bag expected;
    for (const auto& [key, group] : groups) add(expected, {key, group.first}, 1);
    ASSERT_EQ(view.rows, expected);
    ASSERT_LE(view.stored_entries(), 3 * groups.size());
  }
}

}  // namespace
}  // namespace freshet::testing
