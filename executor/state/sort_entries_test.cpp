#include "executor/state/sort_entries.h"

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>

#include "common/error.h"

namespace freshet {
namespace {

using Entry = OrderedTable::Entry;

TEST(SortAndSum, AgreesWithAMap) {
  std::mt19937_64 random(1);
  for (const size_t count : {0, 1, 20, 30, 500, 6000}) {
    for (const size_t shared : {0, 5, 8, 17, 70}) {
      std::deque<std::string> keys;
      std::vector<Entry> lists[2];
      std::map<std::string, int64_t> expected;
      for (size_t i = 0; i < count; ++i) {
        std::string& key = keys.emplace_back(random() % 8 != 0 ? shared : 0, 'p');
        for (size_t size = random() % 12; size > 0; --size) key += "\0\0\0\1\xff"[random() % 5];
        const int64_t weight = static_cast<int64_t>(random() % 4) - 1;
        lists[random() % 2].push_back({key, weight});
        if ((expected[key] += weight) == 0) expected.erase(key);
      }
      const std::span<const Entry> spans[] = {lists[0], lists[1]};
      std::vector<std::pair<const std::string, int64_t>> actual;
      for (const Entry& entry : sort_and_sum(spans)) actual.emplace_back(entry.key, entry.weight);
      ASSERT_TRUE(std::ranges::equal(actual, expected)) << count << " keys that share " << shared;
    }
  }
}

TEST(SortAndSum, RefusesASumThatOverflows) {
  const Entry entries[] = {{"a", INT64_MAX}, {"a", 1}};
  const std::span<const Entry> spans[] = {entries};
  EXPECT_THROW(sort_and_sum(spans), Error);
}

}  // namespace
}  // namespace freshet
