#include "executor/kept_batches.h"

namespace freshet {
namespace {

template <class T>
T* copy_of(const T* items, size_t count, Arena& arena) {
  T* copy = arena.allocate<T>(count);
  std::copy_n(items, count, copy);
  return copy;
}

}  // namespace

void KeptBatches::add(const Worker& worker, const Batch& batch) {
  std::unique_ptr<Share>& share = shares_[worker.index()];
  if (share == nullptr) share = std::make_unique<Share>();
  Arena& arena = share->arena;
  Batch& copy = share->batches.emplace_back(batch);
  share->rows += batch.size;
  if (copy.weights != nullptr) copy.weights = copy_of(copy.weights, copy.size, arena);
  for (Column& column : copy.columns) {
    column.values = copy_of(column.as<char>(), copy.size * column.type.width(), arena);
    column.nulls = copy_of(column.nulls, copy.size, arena);
    if (!holds_bytes(column.type.layout())) continue;
    for (size_t row = 0; row < copy.size; ++row) {
      String& text = column.as<String>()[row];
      if (column.nulls[row] == 0 && !text.is_inline()) text = arena.keep(text.view());
    }
  }
}

size_t KeptBatches::rows() const {
  size_t rows = 0;
  for (const auto& share : shares_) rows += share != nullptr ? share->rows : 0;
  return rows;
}

void KeptBatches::take(const Worker& worker, const std::function<void(const Batch&)>& consume) {
  const std::unique_ptr<Share> share = std::move(shares_[worker.index()]);
  if (share == nullptr) return;
  for (const Batch& batch : share->batches) consume(batch);
}

}  // namespace freshet
