#include "executor/row_buffer.h"

#include <string>

namespace freshet {

void RowBuffer::push(Worker& /*worker*/, const Batch& batch) {
  if (size_ + batch.size > kMaxRows) {
    throw Error(sqlstate::kProgramLimitExceeded,
                "a join or WITH query cannot keep more than " + std::to_string(kMaxRows) + " rows");
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = batch.columns[i];
    auto& [values, nulls] = columns_[i];
    values.insert(values.end(), column.as<char>(), column.as<char>() + batch.size * column.type.width());
    nulls.insert(nulls.end(), column.nulls, column.nulls + batch.size);
    if (!holds_bytes(column.type.layout())) continue;
    auto* texts = reinterpret_cast<String*>(values.data());
    for (size_t row = size_; row < nulls.size(); ++row) {
      if (nulls[row] == 0 && !texts[row].is_inline()) texts[row] = text_.keep(texts[row].view());
    }
  }
  if (batch.weights != nullptr) {
    weights_.resize(size_, 1);
    weights_.insert(weights_.end(), batch.weights, batch.weights + batch.size);
  }
  size_ += batch.size;
}

Batch RowBuffer::rows() {
  Batch batch{.size = size_};
  batch.columns.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    batch.columns.push_back({columns_[i].values.data(), columns_[i].nulls.data(), schema_[i].type});
  }
  if (!weights_.empty()) {
    weights_.resize(size_, 1);
    batch.weights = weights_.data();
  }
  return batch;
}

void RowBuffer::clear() {
  for (Stored& column : columns_) {
    column.values.clear();
    column.nulls.clear();
  }
  weights_.clear();
  size_ = 0;
  text_.reset();
}

}  // namespace freshet
