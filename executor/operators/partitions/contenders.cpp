#include "executor/operators/partitions/contenders.h"

#include <algorithm>
#include <numeric>

#include "common/ordering.h"

namespace freshet {
namespace {

bool comes_before(const Batch& batch, std::span<const plan::SortKey> order, uint32_t a, uint32_t b) {
  for (const plan::SortKey& key : order) {
    const Column& column = batch.columns[key.column];
    const bool a_is_null = column.nulls[a] != 0;
    if (a_is_null != (column.nulls[b] != 0)) return a_is_null == key.nulls_first;
    if (a_is_null) continue;
    int sign = 0;
    with_layout(column.type.layout(), [&]<class T>() { sign = compare(column.as<T>()[a], column.as<T>()[b]); });
    if (sign != 0) return (sign < 0) != key.descending;
  }
  return false;
}

/// For each leader, the row of its partition that has place `limit`, or the last if it has fewer.
std::span<const uint32_t> find_cutoffs(std::span<const uint32_t> leaders, size_t limit, Arena& arena,
                                       const auto& is_before) {
  const size_t rows = leaders.size();
  const std::span<uint32_t> cutoffs(arena.allocate<uint32_t>(rows), rows);
  if (limit == 1) {
    for (uint32_t row = 0; row < rows; ++row) {
      if (leaders[row] == row || is_before(row, cutoffs[leaders[row]])) cutoffs[leaders[row]] = row;
    }
    return cutoffs;
  }
  const std::span<uint32_t> ends(arena.allocate<uint32_t>(rows), rows);
  std::ranges::fill(ends, 0);
  for (const uint32_t leader : leaders) ++ends[leader];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  auto* members = arena.allocate<uint32_t>(rows);
  for (uint32_t row = 0; row < rows; ++row) members[ends[leaders[row]]++] = row;
  for (uint32_t leader = 0, begin = 0; leader < rows; begin = ends[leader++]) {
    if (ends[leader] == begin) continue;
    uint32_t* last = members + begin + std::min<size_t>(limit, ends[leader] - begin) - 1;
    std::nth_element(members + begin, last, members + ends[leader], is_before);
    cutoffs[leader] = *last;
  }
  return cutoffs;
}

}  // namespace

std::span<const uint32_t> contenders(const Batch& batch, const EqualRows& partitions,
                                     std::span<const plan::SortKey> order, size_t limit, Arena& arena) {
  if (limit == 0) return {};
  const auto is_before = [&](uint32_t a, uint32_t b) { return a != b && comes_before(batch, order, a, b); };
  const std::span<const uint32_t> cutoffs = find_cutoffs(partitions.leaders, limit, arena, is_before);
  auto* kept = arena.allocate<uint32_t>(batch.size);
  size_t count = 0;
  for (uint32_t row = 0; row < batch.size; ++row) {
    kept[count] = row;
    count += is_before(cutoffs[partitions.leaders[row]], row) ? 0 : 1;
  }
  return {kept, count};
}

}  // namespace freshet
