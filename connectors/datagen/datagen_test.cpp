#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "connectors/connector.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

constexpr int64_t kNewYear2024 = 1'704'067'200 * kMicrosPerSecond;

using Texts = std::vector<std::string>;
using TextSet = std::set<std::string>;

/// A stream of a column v and an event time.
std::unique_ptr<Source> open(Type type, std::vector<Option> options, uint64_t position = 0) {
  Relation stream{.kind = RelationKind::Stream, .name = "s"};
  stream.columns = {{"v", type}, {"ts", {TypeId::Timestamp, 3}, false}};
  stream.event_time = EventTime{.column = 1};
  stream.connector = {.name = "datagen", .options = std::move(options)};
  const SourceTarget target{
      .relation = std::make_shared<Relation>(stream), .fields = stream.columns, .position = std::to_string(position)};
  return connector_of(stream).open_source({&target, 1}, {}, {});
}

/// Polls as the engine does, sleeping `slowness` times as long as it is told to.
Texts drain(Source& source, size_t column = 0, size_t most = 1000, int64_t slowness = 1) {
  Texts texts;
  for (int64_t now = kNewYear2024; texts.size() < most;) {
    Arena arena;
    const SourcePoll poll = source.poll(now, arena);
    for (const SourceChunk& chunk : poll.chunks) {
      const Batch& rows = chunk.incoming.rows;
      for (size_t row = 0; row < rows.size; ++row) texts.push_back(to_text(rows.value(row, column)));
    }
    if (poll.finished) break;
    now += poll.wait_micros * slowness;
  }
  return texts;
}

TextSet distinct(Type type, std::vector<Option> options) {
  const Texts texts = drain(*open(type, std::move(options)));
  return {texts.begin(), texts.end()};
}

std::string error_of(Type type, std::vector<Option> options) {
  try {
    open(type, std::move(options));
  } catch (const Error& error) {
    return error.code + " " + error.message;
  }
  return "no error";
}

TEST(Datagen, RowsComeAtTheRateWithTheClocksTime) {
  EXPECT_EQ(
      drain(*open(TypeId::Bool, {{"rows_per_second", "3"}, {"rows", "4"}}), 1),
      (Texts{"2024-01-01 00:00:00", "2024-01-01 00:00:00.333", "2024-01-01 00:00:00.666", "2024-01-01 00:00:01"}));
  EXPECT_EQ(distinct(TypeId::Date, {}), TextSet{"2024-01-01"});
}

TEST(Datagen, JumpsOfTheClockNeitherFloodNorStall) {
  const auto source = open(TypeId::Bool, {{"rows_per_second", "50"}});
  Arena arena;
  EXPECT_EQ(source->poll(kNewYear2024, arena).chunks[0].incoming.rows.size, 1);
  EXPECT_EQ(source->poll(kNewYear2024 + kMicrosPerDay, arena).chunks[0].incoming.rows.size, 51);
  EXPECT_EQ(source->poll(kNewYear2024, arena).chunks[0].incoming.rows.size, 1);
}

TEST(Datagen, BatchesAreBounded) {
  const auto source = open(TypeId::Text, {{"rows_per_second", "1000000000"}, {"v.length", "65536"}});
  Arena arena;
  source->poll(kNewYear2024, arena);
  const SourcePoll poll = source->poll(kNewYear2024 + kMicrosPerSecond, arena);
  EXPECT_LE(poll.chunks[0].incoming.rows.size, 64);
  EXPECT_EQ(poll.wait_micros, 0);
}

TEST(Datagen, ValuesDependOnSeedAndPositionAlone) {
  for (const Type type : {TypeId::Int64, TypeId::Float64, TypeId::Numeric, TypeId::Text, TypeId::Interval}) {
    const std::vector<Option> options = {{"rows", "100"}, {"seed", "7"}};
    const Texts all = drain(*open(type, options));
    ASSERT_EQ(all.size(), 100);
    EXPECT_EQ(drain(*open(type, options, 40), 0, 1000, 7), Texts(all.begin() + 40, all.end()));
    EXPECT_EQ(drain(*open(type, options, 100)), Texts{});
    EXPECT_NE(drain(*open(type, {{"rows", "100"}, {"seed", "8"}})), all);
  }
}

TEST(Datagen, RangesIncludeBothEnds) {
  EXPECT_EQ(distinct(TypeId::Int16, {{"v.min", "-1"}, {"v.max", "1"}}), (TextSet{"-1", "0", "1"}));
  EXPECT_EQ(distinct(TypeId::Numeric, {{"v.min", "0.98"}, {"v.max", "1"}}), (TextSet{"0.98", "0.99", "1.00"}));
  EXPECT_EQ(distinct({TypeId::Numeric, 2, 1}, {{"v.min", "9.8"}}), (TextSet{"9.8", "9.9"}));
  EXPECT_EQ(distinct({TypeId::Timestamp, 0}, {{"v.min", "1960-01-01"}, {"v.max", "1960-01-01 00:00:01"}}),
            (TextSet{"1960-01-01 00:00:00", "1960-01-01 00:00:01"}));
  EXPECT_EQ(distinct(TypeId::Bool, {}), (TextSet{"f", "t"}));
  EXPECT_EQ(distinct(TypeId::Int64, {{"v.min", "-9223372036854775808"}, {"v.max", "9223372036854775807"}}).size(),
            1000);
  for (const std::string& text : distinct(TypeId::Float32, {{"v.min", "1"}, {"v.max", "2"}})) {
    EXPECT_NEAR(std::stod(text), 1.5, 0.5);
  }
}

TEST(Datagen, SequencesListsAndLengths) {
  EXPECT_EQ(drain(*open(TypeId::Int16, {{"v.sequence", "32765"}}, 1)), (Texts{"32766", "32767"}));
  EXPECT_EQ(distinct(TypeId::Text, {{"v.values", R"(New York , " a,""b", "",)"}}),
            (TextSet{"New York", " a,\"b", "", "null"}));
  const Texts picks = drain(*open(TypeId::Int32, {{"v.values", "1,1,1,2"}}));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(picks, "1")), 750, 50);
  for (const std::string& text : distinct(TypeId::Text, {{"v.length", "20"}})) EXPECT_EQ(text.size(), 20);
  for (const std::string& text : distinct({TypeId::Varchar, 3}, {})) EXPECT_EQ(text.size(), 3);
}

TEST(Datagen, MakesTimesAndUuidsButNoDocuments) {
  EXPECT_EQ(distinct({TypeId::Time, 0}, {{"v.min", "23:59:58"}}), (TextSet{"23:59:58", "23:59:59"}));
  const TextSet uuids = distinct(TypeId::Uuid, {{"rows", "100"}});
  EXPECT_EQ(uuids.size(), 100);
  for (const std::string& uuid : uuids) EXPECT_EQ(uuid.substr(13, 2), "-4");
  EXPECT_EQ(distinct(TypeId::Jsonb, {{"v.values", "[1], true"}}), (TextSet{"[1]", "true"}));
  for (const TypeId type : {TypeId::Jsonb, TypeId::Bytea, array_of(TypeId::Int32)}) {
    EXPECT_TRUE(error_of(type, {}).starts_with("0A000"));
  }
}

TEST(Datagen, WrongOptionsFailAtOpen) {
  const std::pair<std::vector<Option>, std::string> cases[] = {
      {{{"rate", "1"}}, R"(22023 option "rate" is not known)"},
      {{{"w.min", "1"}}, R"(22023 option "w.min" is not known)"},
      {{{"rows", "1"}, {"rows", "2"}}, R"(22023 option "rows" is given more than once)"},
      {{{"rows_per_second", "0"}}, R"(22023 option "rows_per_second" must be a whole number from 1)"},
      {{{"rows", "1e3"}}, R"(22023 option "rows" must be a whole number)"},
      {{{"v.min", "2000"}}, R"(22023 option "v.min" (2000) is greater than "v.max" (1000))"},
      {{{"v.max", "many"}}, "22P02 invalid input syntax for type integer"},
      {{{"v.length", "1"}}, R"(22023 option "v.length" does not apply to a column of type integer)"},
      {{{"v.min", "1"}, {"v.values", "1"}}, R"(22023 option "v.values" cannot be combined with "v.min")"},
      {{{"v.values", "\"1"}}, R"(22023 option "v.values" has a double quote that is not closed)"},
      {{{"ts.min", "2024-01-01"}}, R"(22023 option "ts.min" does not apply to the event time)"},
  };
  for (const auto& [options, start] : cases) EXPECT_EQ(error_of(TypeId::Int32, options).substr(0, start.size()), start);
  EXPECT_EQ(error_of(TypeId::Date, {{"v.max", "2024-01-01"}}), R"(22023 option "v.max" needs "v.min" too)");
  EXPECT_EQ(error_of(TypeId::Float64, {{"v.max", "Infinity"}}), R"(22023 option "v.max" must be finite)");
  EXPECT_TRUE(error_of({TypeId::Varchar, 3}, {{"v.length", "4"}}).starts_with("22023"));
}

}  // namespace
}  // namespace freshet
