#pragma once

#include <functional>
#include <vector>

#include "codegen/grouping.h"
#include "executor/equal_rows.h"
#include "executor/operator.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// The values that each group has seen, for DISTINCT calls over append-only input whose equal values are identical.
///
/// It serves several columns that have one value wherever they are not NULL, as FILTER makes them. An entry is the
/// ordered group and value, for text then the packed value, and its weight has a bit for each column that had it.
class SeenValues {
 public:
  static constexpr size_t kMostColumns = 7;

  SeenValues(FlowContext& context, const codegen::EntryLayout& layout, Layout value_layout);

  /// Before any rows come. Returns the column's place among the others, or none if there is no room.
  std::optional<size_t> add_column(uint32_t column);

  void add(Worker& worker, const Batch& batch, const EqualRows& groups);

  /// What has been added since the last round.
  const Shuffle& waiting() const { return arrivals_; }

  /// A round: each worker stores what was added, and asks for the news of its groups. Then one thread ends it.
  void begin_round(const Worker& worker);
  void for_each_new(const Worker& worker, const codegen::Entry* group,
                    const std::function<void(size_t place, const void* datum)>& visit) const;
  void end_round();

  void forget(const Worker& worker, const codegen::Entry* group);

 private:
  struct News {
    Arena copies;
    std::vector<OrderedTable::Entry> entries;                 // With the bits that are new.
    std::vector<std::pair<std::string_view, size_t>> groups;  // Each key, and its first entry.
  };

  const codegen::EntryLayout& layout_;
  Layout value_layout_;
  std::vector<uint32_t> columns_;
  ShardedRows seen_;
  Shuffle arrivals_;  // An entry and a byte of bits, with the size of the group's key as the trailer.
  std::vector<std::unique_ptr<News>> news_;  // By worker, during a round.
};

}  // namespace freshet
