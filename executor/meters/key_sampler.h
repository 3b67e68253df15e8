#pragma once

#include <deque>
#include <mutex>
#include <random>

#include "executor/crew.h"
#include "executor/meters/key_reader.h"
#include "executor/meters/key_sketch.h"

namespace freshet {

/// Samples the keys that enter an operator. Each worker cuts its rows into runs and takes one of each at random, so no
/// rhythm in the input can mislead it. Runs grow with the rows seen lately: a trickle is counted exactly, and in a
/// flood most batches cost one subtraction.
class KeySampler {
 public:
  KeySampler(KeyReader reader, size_t workers);

  const std::string& place() const { return reader_.place(); }

  void offer(const Worker& worker, const Batch& batch) {
    Share& share = shares_[worker.index()];
    while (share.next_row < batch.size) take(share, batch);
    share.next_row -= batch.size;
  }

  /// Of all workers. Safe on any thread.
  KeySketch sketch() const;

 private:
  struct alignas(kCacheLine) Share {
    explicit Share(size_t workers) : sketch(workers) {}

    size_t next_row = 0;  // Counted from the start of the next batch.
    size_t run = 1;       // The length of that row's run, and how much of it comes after the row.
    size_t rest = 0;
    double offered = 0;
    std::minstd_rand random;  // NOLINT(cert-msc32-c, cert-msc51-cpp): the same input gives the same sample.

    mutable std::mutex mutex;
    KeySketch sketch;
  };

  void take(Share& share, const Batch& batch) const;

  KeyReader reader_;
  std::deque<Share> shares_;
};

}  // namespace freshet
