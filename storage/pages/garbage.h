#pragma once

#include <stop_token>
#include <vector>

#include "storage/rocks.h"

namespace freshet {

/// Stored nodes that no page stands for. Nothing counts or deletes them one by one: they are found by a look at all
/// pages, and go when a file that is mostly made of them is rewritten. So the files hold at most about twice what
/// lives.
class Garbage {
 public:
  /// Finds it among the numbers from `begin` up to `end`, all of which have been given to their pages.
  Garbage(Rocks& rocks, uint64_t begin, uint64_t end);

  /// A failure leaves garbage for the next time.
  void remove(const std::stop_token& stop = {}) const;

 private:
  /// Neighbouring files that become one.
  struct Run {
    std::vector<PageFile> files;
    uint64_t bytes = 0;
    uint64_t live_bytes = 0;
    std::vector<uint64_t> live;
  };

  void choose_runs(std::vector<PageFile> files);

  Rocks& rocks_;
  std::vector<Run> runs_;
};

}  // namespace freshet
