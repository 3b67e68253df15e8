#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "storage/key_value_store.h"
#include "storage/ordered_table.h"

namespace freshet {

/// The stored form of one ordered table, and the snapshots that it matches. Holding them keeps their leaves from
/// being changed or freed, so a leaf's address says whether it is stored.
class OrderedState {
 public:
  /// All keys of the table start with `prefix`.
  OrderedState(const KeyValueStore& store, std::string prefix);

  /// As CheckpointStore::load_ordered().
  std::vector<OrderedTable> load(size_t parts);

  /// Erases the leaves that are gone, and writes those that are new.
  void save(KeyValueStore::Update& update, std::vector<OrderedTable> parts);

 private:
  struct PageRun {
    uint64_t first = 0;
    uint64_t count = 0;
  };
  struct Part {
    OrderedTable snapshot;
    std::unordered_map<const TreeNode*, PageRun> pages;
  };

  std::string page_key(uint64_t page) const;
  std::vector<Part> read_parts() const;
  PageRun write_leaf(KeyValueStore::Update& update, size_t part, const TreeNode& leaf, std::string& buffer);

  const KeyValueStore& store_;
  std::string prefix_;
  uint64_t stored_parts_ = 0;
  uint64_t next_page_ = 0;
  std::vector<Part> parts_;  ///< Empty if no snapshots match what is stored: the next save then replaces it all.
};

}  // namespace freshet
