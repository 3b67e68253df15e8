// What the whole program cannot be shown on the mock: a topic that changes, the order of chunks, and a sink's position.

#include "connectors/kafka/kafka.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "connectors/kafka/pacer.h"
#include "connectors/kafka/partitioner.h"
#include "connectors/kafka/testing/mock_kafka.h"

namespace freshet::kafka {
namespace {

using namespace std::string_literals;
using testing::KafkaRecord;

const Schema kFields = {{"n", TypeId::Int64}};

class KafkaConnector : public ::testing::Test {
 protected:
  RelationPtr relation(const std::string& topic) const {
    Relation stream{.kind = RelationKind::Stream, .name = "s", .columns = kFields, .retention = {.micros = 0}};
    stream.rules.resize(kFields.size());
    stream.connector = {"kafka", {{"brokers", kafka_.brokers()}, {"topic", topic}}, "identity"};
    return std::make_shared<Relation>(std::move(stream));
  }

  /// Goes on from the position of the last poll, even if that was in another topic.
  void open(const std::string& topic) {
    SourceTarget target{.relation = relation(topic), .fields = kFields, .metadata = {""}, .position = position_};
    if (position_.empty()) target.position = kafka_connector().create_source(target, {});
    source_ = kafka_connector().open_source({&target, 1}, {}, {});
  }

  /// The partition and the numbers of each chunk, and a -1 for each dead letter.
  using Chunks = std::vector<std::pair<int32_t, std::vector<int64_t>>>;

  static void append(Chunks& seen, const std::vector<SourceChunk>& chunks) {
    for (const SourceChunk& chunk : chunks) {
      const int64_t* first = chunk.incoming.rows.columns[0].as<int64_t>();
      std::vector numbers(first, first + chunk.incoming.rows.size);
      numbers.insert(numbers.end(), chunk.dead_letters.size(), -1);
      seen.emplace_back(chunk.partition, std::move(numbers));
    }
  }

  Chunks catch_up() {
    Chunks seen;
    for (int polls = 0; polls < 1000; ++polls) {
      Arena arena;
      const SourcePoll poll = source_->poll(0, arena);
      append(seen, poll.chunks);
      if (poll.standings.empty()) continue;
      position_ = poll.standings.at(0).position;
      if (!poll.recipe.empty()) recipes_.push_back(poll.recipe);
      if (std::ranges::all_of(poll.partitions, &SourcePoll::Partition::caught_up)) return seen;
    }
    throw std::runtime_error("never caught up");
  }

  std::string failure_to_catch_up() {
    try {
      for (int polls = 0; polls < 100; ++polls) catch_up();
    } catch (const Error& error) {
      return error.message;
    }
    return "none";
  }

  /// Its time is its number.
  static KafkaRecord record(int32_t partition, int64_t n) {
    return {.value = fmt::format(R"({{"n": {}}})", n), .partition = partition, .timestamp = n};
  }

  testing::MockKafka kafka_;
  std::unique_ptr<Source> source_;
  std::string position_;
  std::vector<std::string> recipes_;
};

TEST_F(KafkaConnector, ReadsAnAddedPartitionFromItsBeginning) {
  kafka_.create_topic("before", 1);
  kafka_.create_topic("after", 2);
  kafka_.produce("before", {record(0, 1)});
  kafka_.produce("after", {record(0, 1), record(1, 2), record(1, 3)});
  open("before");
  EXPECT_EQ(catch_up(), (Chunks{{0, {1}}}));
  open("after");
  EXPECT_EQ(catch_up(), (Chunks{{1, {2, 3}}}));
}

TEST_F(KafkaConnector, NoticesATopicThatWasMadeAnew) {
  for (const char* topic : {"old", "shorter", "longer"}) kafka_.create_topic(topic, 2);
  kafka_.create_topic("narrower", 1);
  kafka_.produce("old", {record(0, 1), record(0, 2)});
  kafka_.produce("shorter", {record(0, 1)});
  kafka_.produce("longer", {record(0, 7), record(0, 8), record(0, 9)});
  open("old");
  catch_up();
  for (const auto& [topic, sign] : {std::pair("shorter", "partition 0 ends at offset 1, but was read up to 2"),
                                    std::pair("longer", "offset 1 of partition 0 is not the record that was read"),
                                    std::pair("narrower", "partition 1 is gone")}) {
    open(topic);
    EXPECT_EQ(failure_to_catch_up(), fmt::format("topic \"{}\" was made anew or cut short: {}", topic, sign));
  }
  open("longer");
  Arena arena;
  EXPECT_TRUE(source_->reread(recipes_.at(0), arena).empty());
}

TEST_F(KafkaConnector, KeepsPartitionsInStepAndRereadsTheSameChunks) {
  constexpr int64_t kRecords = 110'000;
  kafka_.create_topic("t", 2);
  std::vector<KafkaRecord> records;
  for (int64_t n = 1; n <= kRecords; ++n) records.push_back(record(n % 10 == 0 ? 1 : 0, n));
  records[5].value = "broken";
  kafka_.produce("t", records);
  open("t");
  Chunks seen = catch_up();

  // A chunk of the sparse partition spans a tenfold time. Read in turns, it would end up 90,000 ahead.
  std::array<int64_t, 2> reached = {};
  for (const auto& [partition, numbers] : seen) {
    reached[partition] = std::ranges::max(numbers);
    EXPECT_LE(reached[1] - reached[0], int64_t{3 * 10 * Batch::kTargetRows});
  }
  EXPECT_EQ(reached, (std::array{kRecords - 1, kRecords}));

  kafka_.append_commit_marker("t", 0);
  kafka_.produce("t", {record(0, kRecords + 1)});
  while (seen.back().second.back() != kRecords + 1) std::ranges::move(catch_up(), std::back_inserter(seen));
  open("t");
  Chunks again;
  for (const std::string& recipe : recipes_) {
    Arena arena;
    append(again, source_->reread(recipe, arena));
  }
  EXPECT_TRUE(again == seen);
}

// After a second of this the source connects again, with more room for the busy partition.
TEST_F(KafkaConnector, OneBusyPartitionAmongManyIsReadOnceAndInOrder) {
  constexpr int64_t kRecords = 180'000;
  kafka_.create_topic("t", 40);
  std::vector<KafkaRecord> records;
  for (int64_t n = 1; n <= kRecords; ++n) records.push_back(record(7, n));
  kafka_.produce("t", records);
  open("t");
  kafka_.set_delay(std::chrono::milliseconds(80));
  int64_t count = 0;
  for (const auto& [partition, numbers] : catch_up()) {
    for (const int64_t n : numbers) ASSERT_EQ(n, ++count);
  }
  EXPECT_EQ(count, kRecords);
}

TEST_F(KafkaConnector, ASinkRecoversThePositionOfItsGroup) {
  kafka_.create_topic("t");
  const SinkSpec spec{.relation = relation("t"), .input = "s", .columns = kFields, .append_only = true};
  EXPECT_EQ(kafka_connector().open_sink(spec, {})->recover(), 0U);
  kafka_.commit("freshet-identity", "t", 0, 5'000'000'000);
  EXPECT_EQ(kafka_connector().open_sink(spec, {})->recover(), 5'000'000'000U);
}

TEST(KafkaPacer, WaitsForTheSlowestPartitionButNotForLong) {
  const Pacer::Instant start;
  Pacer pacer;
  for (const int64_t time : {0, 1, 2}) {
    pacer.add_partition(start);
    pacer.note_served(static_cast<int32_t>(time), time, start);
  }
  using enum Pacer::Supply;
  const auto choice = [&](Pacer::Instant now, std::array<Pacer::Supply, 3> supplies) {
    return pacer.choose(now, [&](int32_t partition) { return supplies[partition]; });
  };
  EXPECT_EQ(choice(start, {None, AtHand, AtHand}), 1);
  EXPECT_EQ(choice(start, {None, AtHand, Coming}), 1);
  EXPECT_EQ(choice(start, {Coming, AtHand, AtHand}), std::nullopt);

  const Pacer::Instant later = start + 2 * Pacer::kPatience;
  pacer.note_served(1, 1, later);
  EXPECT_EQ(choice(later, {Coming, AtHand, None}), 1);
  EXPECT_EQ(choice(later, {None, AtHand, AtHand}), 2);
}

TEST(KafkaRouting, HashesTheBytesThatTheManualStates) {
  const Schema schema = {{"a", TypeId::Text}, {"b", TypeId::Int64}, {"c", TypeId::Text}, {"d", TypeId::Bytea}};
  const std::vector<std::vector<Value>> rows = {{Value::text("é"), Value::of(TypeId::Int64, int64_t{-42}),
                                                 Value(TypeId::Text), Value::text("\x80", TypeId::Bytea)}};
  Arena arena;
  std::string bytes;
  append_routing_bytes(bytes, Batch::of_rows(schema, rows, arena), 0);
  EXPECT_EQ(bytes, "é\0-42\0\xff\0\x80"s);
}

}  // namespace
}  // namespace freshet::kafka
