#include "codegen/hash_table.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace freshet::codegen {
namespace {

/// Probes as a kernel does. An entry's weight stands for its key.
Entry* find(HashTable& table, uint64_t hash, int64_t key) {
  table.reserve(1);
  for (size_t i = hash & table.mask();; i = (i + 1) & table.mask()) {
    Entry* entry = table.buckets()[i].entry;
    if (entry == nullptr || entry->weight == key) return entry;
  }
}

TEST(HashTable, AgreesWithAMap) {
  HashTable table{EntryLayout(Grouping{})};
  std::map<int64_t, Entry*> expected;
  std::mt19937 random(1);
  for (int turn = 1; turn <= 20'000; ++turn) {
    const auto key = static_cast<int64_t>(random() % 300);
    const auto hash = static_cast<uint64_t>(key % 41 * 3 - 60);  // Long runs, which wrap round the end.
    Entry* entry = find(table, hash, key);
    ASSERT_EQ(entry, expected.contains(key) ? expected[key] : nullptr);
    if (entry != nullptr) {
      table.erase(entry);
      expected.erase(key);
    } else {
      expected[key] = table.insert(hash);
      expected[key]->weight = key;
    }
    ASSERT_EQ(table.size(), expected.size());

    if (random() % 1000 != 0 && turn % 1000 > 10) continue;  // Both nearly full and nearly empty tables get here.
    std::map<int64_t, Entry*> listed;
    table.for_each([&](Entry* each) { listed[each->weight] = each; });
    ASSERT_EQ(listed, expected);
    table.clear();
    expected.clear();
  }
}

}  // namespace
}  // namespace freshet::codegen
