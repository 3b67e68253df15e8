#pragma once

#include <span>
#include <vector>

#include "executor/operators/join/pairing.h"
#include "executor/row_buffer.h"

namespace freshet::join {

/// Rows of one side of a join, by key and within a key by the order column.
/// It takes rows until seal(), and answers from then on.
class HashIndex : public Receiver {
 public:
  HashIndex(const plan::Node& node, size_t input) : side_(node, input), buffer_(side_.schema) {}

  void push(Worker& worker, const Batch& batch) override { buffer_.push(worker, batch); }
  void seal(Worker& worker);

  const Side& side() const { return side_; }

  /// The rows that were pushed, and at null_row() one more that is all NULL.
  const Batch& rows() const { return rows_; }
  uint32_t null_row() const { return rows_.size - 1; }

  /// No row can match.
  bool empty() const { return members_.empty(); }

  /// The rows with the keys, and within the bounds, of a row of the other side. `hash` is that of its keys.
  /// Of versions, only the latest, unless it is the end of its key.
  std::span<const uint32_t> find(const Side& other, const Batch& batch, size_t row, uint64_t hash) const;

  /// The rows with the keys of each row of a batch, whatever its bounds.
  Partners partners_of(const Side& other, const Batch& batch, Arena& arena) const;

 private:
  /// The rows of one key. It is free while it has none.
  struct Bucket {
    uint32_t tag = 0;  // The high half of the hash.
    uint32_t sample = 0;
    uint32_t first = 0;  // In members_.
    uint32_t count = 0;
  };

  size_t locate(std::span<const uint32_t> keys, const Batch& batch, size_t row, uint64_t hash) const;
  bool same_keys(std::span<const uint32_t> keys, const Batch& batch, size_t row, uint32_t sample) const;
  void sort_members();

  Side side_;
  RowBuffer buffer_;
  Batch rows_;
  std::vector<Bucket> buckets_;
  std::vector<uint32_t> members_;
};

}  // namespace freshet::join
