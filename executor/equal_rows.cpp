#include "executor/equal_rows.h"

#include <bit>

#include "common/ordering.h"
#include "executor/rows.h"

namespace freshet {
namespace {

std::span<uint32_t> first_with_each_hash(std::span<const uint64_t> hashes, Arena& arena) {
  constexpr uint32_t kFree = UINT32_MAX;
  const size_t mask = std::bit_ceil(4 * hashes.size()) - 1;
  auto* slots = arena.allocate<uint32_t>(mask + 1);
  std::fill_n(slots, mask + 1, kFree);
  const std::span<uint32_t> firsts(arena.allocate<uint32_t>(hashes.size()), hashes.size());
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    for (size_t slot = hashes[row] & mask;; slot = (slot + 1) & mask) {
      const uint32_t first = std::min(slots[slot], row);
      slots[slot] = firsts[row] = first;
      if (hashes[first] == hashes[row]) break;
    }
  }
  return firsts;
}

/// Makes each row that differs from its leader its own.
void part_unequal(std::span<uint32_t> leaders, const Column& column) {
  with_layout(column.type.layout(), [&]<class T>() {
    for (uint32_t row = 0; row < leaders.size(); ++row) {
      const uint32_t leader = leaders[row];
      const bool is_null = column.nulls[row] != 0;
      if (is_null != (column.nulls[leader] != 0) || (!is_null && !equal(column.as<T>()[row], column.as<T>()[leader]))) {
        leaders[row] = row;
      }
    }
  });
}

}  // namespace

EqualRows::EqualRows(const Batch& batch, std::span<const uint32_t> columns, Arena& arena)
    : hashes(hash_rows(batch, columns, arena)), leaders(first_with_each_hash(hashes, arena)) {
  for (const uint32_t column : columns) part_unequal(leaders, batch.columns[column]);
}

EqualRows::EqualRows(const EqualRows& coarser, const Column& column, Arena& arena) {
  const std::span<uint64_t> finer(arena.allocate<uint64_t>(coarser.hashes.size()), coarser.hashes.size());
  std::ranges::copy(coarser.hashes, finer.begin());
  hash_column(column, finer);
  hashes = finer;
  leaders = first_with_each_hash(hashes, arena);
  for (uint32_t row = 0; row < leaders.size(); ++row) {
    if (coarser.leaders[leaders[row]] != coarser.leaders[row]) leaders[row] = row;
  }
  part_unequal(leaders, column);
}

}  // namespace freshet
