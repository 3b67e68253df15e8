#pragma once

#include <span>

#include "storage/pages/page.h"

namespace freshet {

/// The memory of all pages, in slabs that are never freed. So any thread may look at any page at any time, to evict it
/// or to learn its address, while others make and destroy them.
class PageTable {
 public:
  static constexpr size_t kSlabPages = 256;

  static Page* take();
  static void give_back(Page* page);

  static size_t slab_count();
  static std::span<Page> slab(size_t index);

  /// Calls `visit` with the address of each page that has one throughout the call, and perhaps with others.
  static void for_each_address(const auto& visit) {
    for (size_t i = 0; i < slab_count(); ++i) {
      for (const Page& page : slab(i)) {
        if (const PageAddress address = page.address()) visit(address);
      }
    }
  }
};

}  // namespace freshet
