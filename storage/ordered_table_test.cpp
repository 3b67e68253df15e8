#include "storage/ordered_table.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "storage/testing.h"

namespace freshet {
namespace {

void check_searches(const OrderedTable& table, const Model& model, const std::string& key) {
  const auto first = model.entries.lower_bound(key);
  const auto cursor = table.seek(key);
  ASSERT_EQ(cursor.valid(), first != model.entries.end());
  if (cursor.valid()) ASSERT_EQ(cursor.entry().key, first->first);

  for (const size_t size : {size_t{0}, key.size() / 2, key.size()}) {
    auto near = table.seek(key.substr(0, size));
    table.seek(key, near);
    ASSERT_EQ(near.valid(), cursor.valid());
    if (near.valid()) ASSERT_EQ(near.entry().key, first->first);
  }

  auto end = first;
  while (end != model.entries.end() && end->first.starts_with(key)) ++end;
  auto last = table.last_with_prefix(key);
  ASSERT_EQ(last.valid(), end != first);
  if (!last.valid()) return;
  ASSERT_EQ(last.entry().key, std::prev(end)->first);
  last.next();
  ASSERT_EQ(last.valid(), end != model.entries.end());
}

std::vector<Page*> leaves_of(const OrderedTable& table) { return table.difference_from({}).added; }

double fill_of(const OrderedTable& table) {
  const auto leaves = leaves_of(table);
  double used = 0;
  for (Page* leaf : leaves) used += Pin(leaf)->used();
  return used / (leaves.size() * TreeNode::kCapacity);
}

OrderedTable ascending_table(size_t size) {
  OrderedTable table;
  for (size_t i = 0; i < size; ++i) table.add(numbered_key(i), 1, 0);
  return table;
}

/// The parameter is the length of a prefix that many keys share: none, past a node's prefix, or about a long key's.
class OrderedTableAgainstMap : public testing::TestWithParam<size_t> {};
INSTANTIATE_TEST_SUITE_P(, OrderedTableAgainstMap, testing::Values(0, 47, 200, 400, 614, 900));

TEST_P(OrderedTableAgainstMap, TakesSortedChangesUnderSnapshots) {
  Random random(GetParam());
  OrderedTable table;
  Model model;
  for (int round = 0; round < 120; ++round) {
    const OrderedTable snapshot = round % 2 == 0 ? table : OrderedTable();
    const size_t size_before = snapshot.size();
    std::map<std::string, int64_t> weights;
    for (size_t i = random() % 600, next = random() % 5000, stride = 1 + random() % 20; i > 0; --i, next += stride)
      weights[std::string(GetParam(), 'p') + numbered_key(next % 5000)] = random() % 3 == 0 ? 127 : 1;
    if (round % 3 == 2) {  // Whole stretches go, and at times all.
      const size_t stretch = round % 30 == 2 ? SIZE_MAX : 1 + random() % 400;
      size_t place = 0;
      for (auto cursor = table.seek({}); cursor.valid(); cursor.next()) {
        if (place++ / stretch % 2 == 0) weights[std::string(cursor.entry().key)] = -cursor.entry().weight;
      }
    }
    std::vector<OrderedTable::Entry> changes;
    std::vector<int64_t> expected;
    for (const auto& [key, weight] : weights) {
      changes.push_back({key, weight, static_cast<Shard>(random())});
      expected.push_back(model.add(key, weight, changes.back().shard));
    }
    std::vector<int64_t> sums(changes.size());
    table.add_sorted(changes, sums.data());
    ASSERT_EQ(sums, expected);

    Model copied;
    OrderedTable singly;
    table.in_blocks([&](std::span<const OrderedTable::Entry> block) {
      for (const auto& [key, weight, shard] : block) {
        copied.add(std::string(key), weight, shard);
        singly.add(key, weight, shard);
      }
    });
    ASSERT_TRUE(copied.entries == model.entries);
    ASSERT_EQ(table.size(), model.entries.size());
    ASSERT_EQ(table.bytes(), singly.bytes());
    for (size_t i = 0; i < changes.size(); i += 97) check_searches(table, model, std::string(changes[i].key));
    size_t kept = 0;
    snapshot.in_blocks([&](auto block) { kept += block.size(); });
    ASSERT_EQ(kept, size_before);
  }
}

TEST_P(OrderedTableAgainstMap, GrowsAndShrinksUnderSnapshots) {
  Random random(GetParam());
  const auto random_key = [&] {
    return random_bytes(random, random() % 2) + std::string(random() % 4 != 0 ? GetParam() : 0, 'p') +
           random_bytes(random, random() % 12);
  };
  OrderedTable table;
  Model model;
  std::vector<std::pair<OrderedTable, Model>> snapshots;
  const auto add = [&](const std::string& key, int64_t weight) {
    const auto shard = static_cast<Shard>(random());
    ASSERT_EQ(table.add(key, weight, shard), model.add(key, weight, shard));
    if (random() % 4000 == 0) snapshots.emplace_back(table, model);
    if (random() % 50 == 0) check_searches(table, model, random_key());
  };

  for (int step = 0; step < 12'000; ++step) {
    constexpr int64_t kWeights[] = {1, 1, 1, -1, -1, 0, 127, -127, -128, int64_t{1} << 40};
    const std::string key = random_key();
    add(key, kWeights[random() % std::size(kWeights)]);
    if (random() % 500 != 0) continue;
    for (size_t i = 0; i < 200; ++i) add(key + numbered_key(i), 1);
  }
  ASSERT_TRUE(Model::of(table) == model);

  std::vector<std::string> keys;
  for (const auto& [key, entry] : model.entries) keys.push_back(key);
  std::shuffle(keys.begin() + keys.size() / 4, keys.end(), random);
  for (const std::string& key : keys) add(key, -model.entries.at(key).first);
  EXPECT_TRUE(table.empty());
  EXPECT_TRUE(table.same_version({}));
  for (const auto& [snapshot, expected] : snapshots) EXPECT_TRUE(Model::of(snapshot) == expected);
}

TEST_P(OrderedTableAgainstMap, TakesSortedChangesAndErasesRanges) {
  Random random(GetParam());
  const auto key_of = [&](size_t number) { return std::string(GetParam(), 'p') + numbered_key(number); };
  OrderedTable table;
  Model model;
  std::vector<std::pair<OrderedTable, Model>> snapshots;
  for (int round = 0; round < 300; ++round) {
    const size_t first = random() % 3000;
    const size_t stride = 1 + random() % 3;
    const int64_t weight = round % 3 == 0 ? -1 : round % 17 == 0 ? 127 : 1;
    for (size_t i = 0; i < 200; ++i) {
      const std::string key = key_of(round % 5 == 0 ? first + 600 - i * stride : first + i * stride);
      ASSERT_EQ(table.add(key, weight, 0), model.add(key, weight, 0));
      if (random() % 5000 == 0) snapshots.emplace_back(table, model);
    }
    if (round % 4 != 0) continue;
    const size_t from = random() % 3600;
    const std::string end = round % 40 == 0 ? "" : key_of(from + random() % 300);
    table.erase(key_of(from), end);
    model.entries.erase(model.entries.lower_bound(key_of(from)),
                        end.empty() ? model.entries.end() : model.entries.lower_bound(end));
    ASSERT_EQ(table.size(), model.entries.size());
    check_searches(table, model, key_of(from));
  }
  ASSERT_TRUE(Model::of(table) == model);
  table.erase_prefix("");
  EXPECT_TRUE(table.same_version({}));
  EXPECT_EQ(table.bytes(), 0U);
  for (const auto& [snapshot, expected] : snapshots) EXPECT_TRUE(Model::of(snapshot) == expected);
}

TEST(OrderedTable, AscendingRunsLeaveFullLeaves) {
  EXPECT_GT(fill_of(ascending_table(20'000)), 0.97);

  OrderedTable interleaved;
  for (size_t i = 0; i < 30'000; ++i) interleaved.add(std::to_string(i % 3) + numbered_key(i), 1, 0);
  EXPECT_GT(fill_of(interleaved), 0.9);
}

TEST(OrderedTable, UnderfullLeavesMerge) {
  OrderedTable table = ascending_table(20'000);
  std::vector<size_t> numbers(table.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, Random(1));
  for (const size_t number : std::span(numbers).subspan(1000)) table.add(numbered_key(number), -1, 0);
  EXPECT_GT(fill_of(table), 0.33);
}

TEST(OrderedTable, OneChangeDiffersByOneLeaf) {
  OrderedTable table = ascending_table(50'000);
  const OrderedTable before = table;
  EXPECT_TRUE(table.same_version(before));
  table.add(numbered_key(777), 1, 0);
  EXPECT_FALSE(table.same_version(before));
  const auto difference = table.difference_from(before);
  EXPECT_EQ(difference.removed.size(), 1U);
  EXPECT_EQ(difference.added.size(), 1U);
}

TEST(OrderedTable, AppendsLeaveASnapshotAlone) {
  OrderedTable table;
  for (size_t i = 0; i < 10'000; ++i) {
    const OrderedTable before = table;
    table.add(numbered_key(i), 1, 0);
    ASSERT_FALSE(before.seek(numbered_key(i)).valid());
  }
}

TEST(OrderedTable, SnapshotsAreReadAndFreedOnOtherThreads) {
  OrderedTable table = ascending_table(3000);
  Random random(2);
  std::vector<std::jthread> readers;
  for (int64_t round = 0; round < 20; ++round) {
    readers.emplace_back([snapshot = table, round] {
      int64_t total = 0;
      for (auto cursor = snapshot.seek(""); cursor.valid(); cursor.next()) total += cursor.entry().weight;
      EXPECT_EQ(total, 3000 + round * 500);
    });
    for (int i = 0; i < 500; ++i) table.add(numbered_key(random() % 6000), 1, 0);
  }
}

TEST(OrderedTable, RefusesAWeightThatOverflows) {
  OrderedTable table;
  table.add("a", INT64_MAX, 0);
  EXPECT_EQ(code_of([&] { table.add("a", 1, 0); }), "22003");
  EXPECT_EQ(table.seek("a").entry().weight, INT64_MAX);
}

}  // namespace
}  // namespace freshet
