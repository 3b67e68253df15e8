#pragma once

#include <memory>
#include <vector>

#include "common/batch.h"
#include "executor/crew.h"

namespace freshet {

/// Copies of the batches of one step. Each stays with the worker that pushed it.
class KeptBatches {
 public:
  explicit KeptBatches(size_t workers) : shares_(workers) {}

  void add(const Worker& worker, const Batch& batch);

  size_t rows() const;

  /// Gives the worker's to `consume`, and frees them.
  void take(const Worker& worker, const std::function<void(const Batch&)>& consume);

 private:
  struct alignas(kCacheLine) Share {
    Arena arena;
    std::vector<Batch> batches;
    size_t rows = 0;
  };

  std::vector<std::unique_ptr<Share>> shares_;  // Null while it has none, so that idle views stay small.
};

}  // namespace freshet
