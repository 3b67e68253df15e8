#include "engine/ingest/keys.h"

#include <gtest/gtest.h>

#include "engine/builtin_relations.h"
#include "executor/rows.h"
#include "executor/state/row_format.h"

namespace freshet {
namespace {

class IngestKeys : public ::testing::Test {
 protected:
  void remember(std::string key, int64_t time, size_t max_keys) {
    const OrderedTable changes =
        changes_to_remember(table_, {rows_}, {.key = {.text = std::move(key)}, .committed_at = time}, max_keys);
    for (auto change = changes.seek({}); change.valid(); change.next())
      rows_.add(change.entry().key, change.entry().weight, 0);
  }

  std::string keys() const {
    RowGatherer gatherer(table_.columns);
    for (auto row = rows_.seek({}); row.valid(); row.next()) gatherer.add(RowFormat(table_).row_of(row.entry().key), 1);
    const Batch rows = gatherer.take();
    std::string all;
    for (size_t row = 0; row < rows.size; ++row) all += rows.columns[2].as<String>()[row].view();
    return all;
  }

  const std::vector<Relation> builtins_ = builtin_relations();
  const Relation& table_ = *std::ranges::find(builtins_, kIngestKeysId, &Relation::id);
  OrderedTable rows_;
};

TEST_F(IngestKeys, TheOldestGoesWhenTheTableIsFull) {
  int64_t time = 0;
  for (const char* key : {"c", "a", "d", "b"}) remember(key, ++time, 3);
  EXPECT_EQ(keys(), "abd");
  EXPECT_THROW(remember("a", ++time, 3), Error);
  remember("c", ++time, 3);
  EXPECT_EQ(keys(), "bcd");
}

TEST_F(IngestKeys, AnExpiredKeyIsFreeWhileOlderOnesStillWaitToGo) {
  for (int i = 0; i < 100; ++i) remember(std::to_string(i), i, 1000);
  remember("99", kIngestKeyLifetime + 100, 1000);
  remember("x", kIngestKeyLifetime + 101, 1000);
  EXPECT_EQ(keys(), "99x");
}

}  // namespace
}  // namespace freshet
