#pragma once

#include <span>

#include "storage/pages/page.h"

namespace freshet {

class PageStore;

/// Moves leaves between memory and the store, to keep within the memory budget. It has no thread: one that needs memory
/// evicts, which slows writers to the pace of the disk. Safe on any thread.
class PageCache {
 public:
  /// A process has one store at a time, and without one nothing is evicted. No table is in use during these calls.
  /// The leaves that are on disk when their store is detached are lost.
  static void attach(PageStore& store);
  static void detach();

  /// Evicts leaves until the rest fit. If the store fails, it evicts those that need no writing, and does not throw.
  static void make_room();

  /// Throws the store's error while leaves cannot be written out, and memory therefore grows.
  static void require_writable();

  static bool is_nearly_full();

  /// Counts a search of a tree, and says whether this thread has lately had to read leaves.
  static void count_search();
  static bool is_missing();

  /// Reads those of the leaves that are on disk, in one request. The caller keeps them alive.
  static void read(std::span<Page* const> leaves);

  /// Gives each of the pages an address. They are shared, and their children have addresses.
  static void write(std::span<Page* const> pages);

 private:
  class Victims;
};

}  // namespace freshet
