#include <thread>

#include "storage/checkpoint_store.h"
#include "storage/memory_budget.h"
#include "storage/testing.h"

namespace freshet {
namespace {

constexpr uint64_t kBudget = uint64_t{512} << 10;
constexpr StateId kId{1, 0};

class Eviction : public testing::Test {
 protected:
  Eviction() {
    set_memory_budget(kBudget);
    store_.emplace(folder_.path());
  }
  ~Eviction() override { set_memory_budget(kUnlimitedMemory); }

  void save(const OrderedTable& table) { store_->save({.relations = {kId.relation}, .ordered = {{kId, {table}}}}); }

  /// Forgets all that no checkpoint has, as a crash does.
  void recover(OrderedTable& table) {
    table = {};
    store_.reset();
    store_.emplace(folder_.path());
    table = store_->load_ordered(kId, 1)[0];
  }

  static void change(Random& random, size_t changes, OrderedTable& table, Model& model) {
    for (; changes > 0; --changes) {
      const size_t number = random() % 20'000;
      const std::string key = numbered_key(number) + std::string(number % 5 == 0 ? 700 : 40, 'x');
      const int64_t weight = model.entries.contains(key) && random() % 2 == 0 ? -model.entries[key].first : 1;
      ASSERT_EQ(table.add(key, weight, 0), model.add(key, weight, 0));
    }
  }

  TemporaryFolder folder_;
  std::optional<CheckpointStore> store_;
};

TEST_F(Eviction, ATableAndItsSnapshotsMatchAMapWithinTheBudget) {
  Random random(1);
  OrderedTable table;
  Model model;
  std::vector<std::pair<OrderedTable, Model>> snapshots;
  const uint64_t misses = memory_usage().cache_misses;
  for (int round = 0; round < 4; ++round) {
    change(random, 10'000, table, model);
    snapshots.emplace_back(table, model);
    EXPECT_LT(memory_usage().leaves, kBudget);
  }
  EXPECT_GT(table.bytes(), 2 * kBudget);
  EXPECT_GT(memory_usage().cache_misses, misses + 1000);
  for (const auto& [snapshot, expected] : snapshots) EXPECT_TRUE(Model::of(snapshot) == expected);
}

TEST_F(Eviction, RecoveryGivesTheCheckpointAndNothingEvictedAfterIt) {
  Random random(2);
  OrderedTable table;
  Model saved;
  for (int round = 0; round < 5; ++round) {
    change(random, 6000, table, saved);
    save(table);
    Model lost = saved;
    change(random, 6000, table, lost);
    recover(table);
    ASSERT_TRUE(Model::of(table) == saved) << round;
  }
}

TEST_F(Eviction, RecoveryReadsNoLeaf) {
  Random random(3);
  OrderedTable table;
  Model model;
  change(random, 20'000, table, model);
  save(table);
  const uint64_t misses = memory_usage().cache_misses;
  recover(table);
  EXPECT_EQ(memory_usage().cache_misses, misses);
  EXPECT_EQ(table.size(), model.entries.size());
}

TEST_F(Eviction, GarbageGoesButNotWhatASnapshotHolds) {
  Random random(4);
  OrderedTable table;
  Model model;
  change(random, 20'000, table, model);
  const OrderedTable old = table;
  const Model old_model = model;
  const uint64_t written = memory_usage().pages_written;
  for (int round = 0; round < 8; ++round) {
    change(random, 5000, table, model);
    save(table);
  }
  constexpr uint64_t kMostDiskBytes = uint64_t{16} << 20;
  EXPECT_GT((memory_usage().pages_written - written) * 1024, kMostDiskBytes);
  EXPECT_LT(store_->statistics().disk_bytes, kMostDiskBytes);
  EXPECT_TRUE(Model::of(old) == old_model);
  EXPECT_TRUE(Model::of(table) == model);
}

TEST_F(Eviction, ReadersAWriterAndCheckpointsShareLeaves) {
  Random random(5);
  OrderedTable table;
  Model model;
  change(random, 10'000, table, model);
  for (int round = 0; round < 5; ++round) {
    std::vector<std::jthread> threads;
    for (int reader = 0; reader < 2; ++reader) {
      threads.emplace_back([snapshot = table, expected = model] { EXPECT_TRUE(Model::of(snapshot) == expected); });
    }
    threads.emplace_back([this, snapshot = table] { save(snapshot); });
    change(random, 4000, table, model);
  }
  EXPECT_TRUE(Model::of(table) == model);
}

}  // namespace
}  // namespace freshet
