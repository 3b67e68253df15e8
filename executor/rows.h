#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/batch.h"
#include "common/error.h"

namespace freshet {

/// 0, 1, ... up to `count`.
std::vector<uint32_t> first_columns(size_t count);

/// For each row, the hash of the given columns, as kernels compute it.
std::span<const uint64_t> hash_rows(const Batch& batch, std::span<const uint32_t> columns, Arena& arena);

/// Folds one more column into the hash of each row.
void hash_column(const Column& column, std::span<uint64_t> hashes);

/// Values in brackets, for messages: "(1, apple, null)". Long ones are cut.
std::string describe_values(std::span<const Value> values);
std::string describe_row(const Batch& batch, size_t row);

/// The error for a weight that would overflow.
Error too_many_copies();

/// Gives `consume` the same rows with no weights, each as many times as its weight, which is positive.
void repeat_by_weight(const Batch& batch, const std::function<void(const Batch&)>& consume);

/// A copy that lives as long as the arena's pieces do.
inline std::string_view copy_into(Arena& arena, std::string_view bytes) {
  char* copy = arena.allocate(bytes.size());
  return {copy, bytes.copy(copy, bytes.size())};
}

/// Gathers packed rows into batches.
class RowGatherer {
 public:
  /// Only the `wanted` columns get values; all of them if it is empty.
  explicit RowGatherer(const Schema& schema, std::vector<bool> wanted = {});

  /// Copies a row, which may come in two parts.
  void add(std::string_view packed, int64_t weight, std::string_view rest = {}) {
    if (size_ == 0) copies_.reset();
    const size_t size = packed.size() + rest.size();
    char* copy = copies_.allocate(size);
    std::ranges::copy(rest, std::ranges::copy(packed, copy).out);
    borrow({copy, size}, weight);
  }

  /// Long text goes on pointing into `packed`.
  void borrow(std::string_view packed, int64_t weight) {
    if (size_ == rows_.size()) {
      rows_.emplace_back();
      weights_.emplace_back();
    }
    rows_[size_] = packed;
    weights_[size_++] = weight;
    weighted_ |= weight != 1;
    bytes_ += packed.size();
  }

  size_t size() const { return size_; }
  bool full() const { return size_ >= Batch::kTargetRows || bytes_ >= kTargetBytes; }

  /// The rows added since the last call. Valid until the next add().
  Batch take();

 private:
  static constexpr size_t kTargetBytes = size_t{4} << 20;

  const Schema& schema_;
  std::vector<bool> wanted_;
  std::vector<std::string_view> rows_;
  std::vector<int64_t> weights_;
  size_t size_ = 0;
  size_t bytes_ = 0;
  bool weighted_ = false;
  Arena copies_;
  Arena arena_;
};

}  // namespace freshet
