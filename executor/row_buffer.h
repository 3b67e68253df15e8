#pragma once

#include <vector>

#include "executor/operator.h"

namespace freshet {

/// Keeps the rows that one worker pushes, in columns.
class RowBuffer : public Receiver {
 public:
  /// Rows are numbered in 32 bits.
  static constexpr size_t kMaxRows = size_t{1} << 31;

  explicit RowBuffer(const Schema& schema) : schema_(schema), columns_(schema.size()) {}

  void push(Worker& worker, const Batch& batch) override;

  size_t size() const { return size_; }

  /// Valid until the buffer changes.
  Batch rows();

  void clear();

 private:
  struct Stored {
    std::vector<char> values;
    std::vector<uint8_t> nulls;
  };

  const Schema& schema_;
  std::vector<Stored> columns_;
  std::vector<int64_t> weights_;  // Empty until a batch has weights.
  size_t size_ = 0;
  Arena text_;
};

}  // namespace freshet
