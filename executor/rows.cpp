#include "executor/rows.h"

#include <numeric>
#include <utility>

#include "common/ordering.h"
#include "common/utf8.h"
#include "functions/text_form.h"
#include "storage/row_codec.h"

namespace freshet {

std::vector<uint32_t> first_columns(size_t count) {
  std::vector<uint32_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

std::span<const uint64_t> hash_rows(const Batch& batch, std::span<const uint32_t> columns, Arena& arena) {
  auto* hashes = arena.allocate<uint64_t>(batch.size);
  std::fill_n(hashes, batch.size, 0);
  for (const uint32_t index : columns) hash_column(batch.columns[index], {hashes, batch.size});
  return {hashes, batch.size};
}

void hash_column(const Column& column, std::span<uint64_t> hashes) {
  with_layout(column.type.layout(), [&]<class T>() {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = column.nulls[row] != 0 ? hash_null(hashes[row]) : hash_value(hashes[row], column.as<T>()[row]);
    }
  });
}

std::string describe_values(std::span<const Value> values) {
  constexpr size_t kMaxCharacters = 256;
  std::string text = "(";
  for (const Value& value : values) {
    if (&value != values.data()) text += ", ";
    const std::string whole = to_text(value);
    const std::string_view shown = first_characters(whole, kMaxCharacters);
    text += shown;
    if (shown.size() < whole.size()) text += "...";
  }
  return text + ")";
}

std::string describe_row(const Batch& batch, size_t row) {
  std::vector<Value> values;
  values.reserve(batch.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i) values.push_back(batch.value(row, i));
  return describe_values(values);
}

Error too_many_copies() { return {sqlstate::kNumericValueOutOfRange, "the number of copies of a row is out of range"}; }

void repeat_by_weight(const Batch& batch, const std::function<void(const Batch&)>& consume) {
  if (batch.weights == nullptr) {
    consume(batch);
    return;
  }
  const Batch unweighted{batch.size, batch.columns};
  Arena arena;
  std::vector<uint32_t> rows;
  const auto flush = [&] {
    consume(unweighted.pick_rows(rows, arena));
    rows.clear();
    arena.reset();
  };
  for (uint32_t row = 0; row < batch.size; ++row) {
    for (int64_t copy = 0; copy < batch.weights[row]; ++copy) {
      rows.push_back(row);
      if (rows.size() == Batch::kTargetRows) flush();
    }
  }
  if (!rows.empty()) flush();
}

RowGatherer::RowGatherer(const Schema& schema, std::vector<bool> wanted)
    : schema_(schema), wanted_(std::move(wanted)) {}

Batch RowGatherer::take() {
  arena_.reset();
  bytes_ = 0;
  Batch batch = Batch::allocate(schema_, std::exchange(size_, 0), arena_);
  for (size_t i = 0; i < wanted_.size(); ++i) {
    if (!wanted_[i]) batch.columns[i].values = nullptr;
  }
  Batch decoded = batch;  // What follows the last wanted column is not even skipped.
  while (!decoded.columns.empty() && decoded.columns.back().values == nullptr) decoded.columns.pop_back();
  for (size_t row = 0; row < batch.size && !decoded.columns.empty(); ++row) read_packed(rows_[row], decoded, row);
  if (std::exchange(weighted_, false)) batch.weights = weights_.data();
  return batch;
}

}  // namespace freshet
