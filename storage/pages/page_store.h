#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>

#include "storage/memory_budget.h"
#include "storage/pages/page.h"

namespace freshet {

class Rocks;

/// Nodes of trees in RocksDB, for eviction and checkpoints alike. A node is written once, under a number that only
/// grows, so RocksDB's files never overlap and it merges none of them. Safe on any thread. Throws 58030, 53100 or
/// XX001.
class PageStore {
 public:
  /// The last checkpoint has no page from `checkpointed_below` on.
  PageStore(Rocks& rocks, uint64_t checkpointed_below);
  PageStore(const PageStore&) = delete;
  PageStore& operator=(const PageStore&) = delete;
  ~PageStore();

  /// Gives the pages addresses. They are locked or pinned. What is written may be lost until sync().
  void write(std::span<Page* const> pages);

  /// Throws 53100 if a write would soon have to wait for room on the disk.
  void require_room() const;

  /// Calls `use` with each of them, in order.
  void read(std::span<const PageAddress> addresses, const std::function<void(std::string_view)>& use) const;

  /// Returns a number that is above all that are now durable.
  uint64_t sync();

  /// To be called when a checkpoint has become durable, while its tables are still held. Frees the space of all that no
  /// page stands for. `let_go` is called as soon as the tables are no longer needed.
  void note_checkpoint(uint64_t checkpointed_below, const std::function<void()>& let_go);

 private:
  void collect_evicted_pages(const std::stop_token& stop);
  uint64_t next_number();

  Rocks& rocks_;

  std::mutex writing_;
  uint64_t next_number_;
  uint64_t bytes_since_collection_ = 0;
  uint64_t bytes_since_weighing_ = 0;
  MemoryCharge memory_{MemoryUse::Store};
  std::condition_variable_any much_written_;

  std::mutex collecting_;
  uint64_t checkpointed_below_;

  std::jthread collector_;
};

}  // namespace freshet
