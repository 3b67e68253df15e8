#pragma once

#include <cstdint>
#include <string_view>

#include "common/ordering.h"

namespace freshet {

/// A weighted set of byte strings in bytewise order: the rows of a table or view, an ordered multiset, held changes.
///
/// It is a copy-on-write B+tree. Copying one takes constant time and gives a snapshot that later changes to either
/// copy leave alone; a change then copies one path. Different copies may be used and destroyed on different threads.
class OrderedTable {
 public:
  struct Entry {
    std::string_view key;
    int64_t weight = 0;  ///< Never 0.
    Shard shard = 0;     ///< Says which worker gets the entry when their number changes.
  };

  /// Walks entries in order. It and the keys that it gave are valid until its table changes or is destroyed.
  class Cursor {
   public:
    bool valid() const;
    Entry entry() const;
    void next();
  };

  /// Adds `weight` to the weight of `key`, and returns the sum. An entry goes when its weight reaches 0.
  int64_t add(std::string_view key, int64_t weight, Shard shard);

  /// At the first entry that is not less than `key`.
  Cursor seek(std::string_view key) const;

  /// At the last entry that starts with `prefix`; not valid if there is none.
  Cursor last_with_prefix(std::string_view prefix) const;

  size_t size() const;
  bool empty() const { return size() == 0; }

  /// True if one is an unchanged copy of the other. Constant time.
  bool same_version(const OrderedTable& other) const;
};

}  // namespace freshet
