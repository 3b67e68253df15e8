#include "storage/checkpoint_store.h"

#include <fcntl.h>

#include "storage/file.h"
#include "storage/testing.h"

namespace freshet {
namespace {

using Records = std::map<std::pair<Shard, std::string>, std::string>;

class Checkpoints : public testing::Test {
 protected:
  void reopen() {
    store_.reset();
    store_.emplace(folder_.path());
  }

  Records load_keyed(StateId id) {
    Records records;
    store_->load_keyed(id, [&](Shard shard, std::string_view key, std::string_view value) {
      records.emplace(std::pair(shard, std::string(key)), value);
    });
    return records;
  }

  void save_ordered(StateId id, std::vector<OrderedTable> parts) {
    store_->save({.relations = {id.relation}, .ordered = {{id, std::move(parts)}}});
  }

  uint64_t bytes_on_disk() const {
    uint64_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }

  TemporaryFolder folder_;
  std::optional<CheckpointStore> store_{folder_.path()};
};

TEST_F(Checkpoints, StartEmpty) {
  EXPECT_FALSE(store_->manifest());
  EXPECT_TRUE(load_keyed({1, 0}).empty());
  EXPECT_EQ(store_->load_ordered({1, 0}, 3).size(), 3U);
  store_->save({});
  reopen();
  EXPECT_EQ(store_->manifest(), "");
}

TEST_F(Checkpoints, KeyedTablesMatchAMap) {
  Random random(1);
  const StateId ids[] = {{1, 0}, {1, 255}, {256, 0}};
  std::map<StateId, Records> expected;
  for (int round = 0; round < 10; ++round) {
    Checkpoint checkpoint{.manifest = std::to_string(round), .relations = {256, 1}};
    const size_t value_size = round % 3 == 1 ? 4000 : 3;  // Large checkpoints take another way in.
    for (int worker = 0; worker < 8; ++worker) {
      auto& [id, changes] = checkpoint.keyed.emplace_back(ids[random() % 3]);
      for (int i = 0; i < 600; ++i) {
        const auto shard = static_cast<Shard>(random() % 4 * 85);
        const std::string key = std::string(random() % 3 * 35, 'k') + random_bytes(random, random() % 6);
        if (random() % 3 == 0) {
          changes.erase(shard, key);
          expected[id].erase({shard, key});
        } else {
          changes.put(shard, key, expected[id][{shard, key}] = std::string(random() % value_size, 'a' + i % 26));
        }
      }
    }
    store_->save(std::move(checkpoint));
    if (round % 2 == 0) reopen();
    EXPECT_EQ(store_->manifest(), std::to_string(round));
    for (const StateId id : ids) ASSERT_TRUE(load_keyed(id) == expected[id]) << round;
  }
}

TEST_F(Checkpoints, OrderedTablesMatchAMapAsTheirPartsChange) {
  Random random(2);
  const StateId id{7, 1};
  std::vector<OrderedTable> parts(2);
  std::vector<Model> expected(2);
  for (int round = 0; round < 24; ++round) {
    const size_t padding = round % 7 == 3 ? 4000 : 0;
    for (size_t changes = round % 4 == 0 ? 2 : 1500; changes > 0; --changes) {
      // Any part may get any key, whatever its shard.
      const size_t part = random() % parts.size();
      const size_t number = random() % 3000;
      const std::string key = numbered_key(number) + std::string(padding, 'x');
      const int64_t weight = random() % 2 == 0 ? 1 : -1;
      parts[part].add(key, weight, static_cast<Shard>(number));
      expected[part].add(key, weight, static_cast<Shard>(number));
    }
    if (round % 11 != 6) save_ordered(id, parts);
    if (round % 3 != 2) continue;

    const size_t count = round % 2 == 0 ? parts.size() : parts.size() % 4 + 1;
    save_ordered(id, std::move(parts));
    reopen();
    if (count != expected.size()) {
      std::vector<Model> moved(count);
      for (const Model& part : expected) {
        for (const auto& [key, at] : part.entries) moved[owner_of(at.second, count)].add(key, at.first, at.second);
      }
      expected = moved;
    }
    parts = store_->load_ordered(id, count);
    for (size_t i = 0; i < count; ++i) ASSERT_TRUE(Model::of(parts[i]) == expected[i]) << round;
  }
}

TEST_F(Checkpoints, ATableThatWasNotLoadedIsReplaced) {
  OrderedTable first;
  OrderedTable second;
  first.add("first", 1, 0);
  second.add(std::string(40 << 20, 's'), 1, 0);
  save_ordered({1, 0}, {first});
  reopen();
  save_ordered({1, 0}, {second});
  reopen();
  EXPECT_TRUE(Model::of(store_->load_ordered({1, 0}, 1)[0]) == Model::of(second));
  save_ordered({1, 0}, {OrderedTable()});
  reopen();
  EXPECT_TRUE(store_->load_ordered({1, 0}, 1)[0].empty());
}

TEST_F(Checkpoints, OneChangeWritesLittle) {
  OrderedTable table;
  for (size_t i = 0; i < 200'000; ++i) table.add(numbered_key(i), 1, 0);
  save_ordered({1, 0}, {std::move(table)});
  reopen();
  table = store_->load_ordered({1, 0}, 1)[0];
  const uint64_t before = bytes_on_disk();
  table.add(numbered_key(12'345), 1, 0);
  save_ordered({1, 0}, {table});
  EXPECT_LT(bytes_on_disk() - before, 12'000U);  // A path from the root.
}

TEST_F(Checkpoints, DroppedRelationsGoAndFreeTheirSpace) {
  OrderedTable large;
  large.add(std::string(20 << 20, 'x'), 1, 0);
  KeyedChanges changes;
  changes.put(3, "key", "value");
  store_->save({.relations = {1, 2, 3},
                .keyed = {{{1, 0}, changes}, {{2, 0}, changes}, {{3, 0}, changes}, {{4, 0}, changes}},
                .ordered = {{{2, 1}, {large}}}});
  reopen();
  store_->save({.relations = {1, 3}});
  reopen();
  EXPECT_LT(bytes_on_disk(), 1U << 20);
  EXPECT_TRUE(store_->load_ordered({2, 1}, 1)[0].empty());
  for (const uint32_t relation : {1, 2, 3, 4}) EXPECT_EQ(load_keyed({relation, 0}).size(), relation % 2);
}

TEST_F(Checkpoints, NoneThatRocksDbHasForgottenIsBuiltOn) {
  for (int round = 1; round <= 4; ++round) {
    if (round == 2 || round == 4) reopen();  // Moves the earlier ones from RocksDB's log to a table file.
    Checkpoint checkpoint{.manifest = std::to_string(round), .relations = {1}, .keyed = {{{1, 0}, {}}}};
    checkpoint.keyed.front().changes.put(0, numbered_key(round), "value");
    store_->save(std::move(checkpoint));
  }
  store_.reset();
  const std::string current = File(folder_.path() / "CURRENT", O_RDONLY).read_all();
  const std::string list = current.substr(0, current.find('\n'));
  int holes = 0;
  for (uint64_t size = 0; size < std::filesystem::file_size(folder_.path() / list); size += 40) {
    const TemporaryFolder copy;
    std::filesystem::copy(folder_.path(), copy.path());
    std::filesystem::resize_file(copy.path() / list, size);
    try {
      store_.emplace(copy.path());
      EXPECT_EQ(load_keyed({1, 0}).size(), std::stoul(store_->manifest().value_or("0"))) << size;
      store_.reset();
    } catch (const Error& error) {
      holes += error.message.ends_with("builds on") ? 1 : 0;
    }
  }
  EXPECT_GT(holes, 0);
}

TEST_F(Checkpoints, DamageIsReported) {
  OrderedTable table;
  table.add(std::string(3 << 20, 'x'), 1, 0);
  save_ordered({1, 0}, {table});
  store_.reset();
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
    if (entry.path().extension() == ".sst") File(entry.path(), O_WRONLY).write(entry.file_size() / 2, "damage");
  }
  const auto recover = [&] {
    reopen();
    store_->load_ordered({1, 0}, 1)[0].seek({});
  };
  EXPECT_EQ(code_of(recover), "XX001");
}

}  // namespace
}  // namespace freshet
