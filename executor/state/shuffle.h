#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "executor/crew.h"
#include "storage/ordered_table.h"

namespace freshet {

/// Takes changes to the workers that own their shards, and puts them in order, so that a tree takes them leaf by leaf.
class Shuffle {
 public:
  using Entry = OrderedTable::Entry;

  explicit Shuffle(size_t workers) : senders_(workers) {}

  /// Copies the key, and right behind it the `trailer`, which has no part in the order.
  void send(const Worker& worker, const Entry& change, std::string_view trailer = {});

  size_t size() const;
  size_t bytes() const;
  size_t bytes_sent_by(const Worker& worker) const;

  /// The changes for a worker, in order, with those to one key summed and none of weight 0.
  std::vector<Entry> receive(const Worker& owner) const;

  /// The same, of one sender.
  std::vector<Entry> sent_by(const Worker& worker, size_t owner) const;

  /// These two end the life of the keys.
  void clear();
  void clear_sent_by(const Worker& worker) { senders_[worker.index()].reset(); }

 private:
  struct alignas(kCacheLine) Sender {
    explicit Sender(size_t workers) : outboxes(workers) {}

    Arena keys;
    std::vector<std::vector<Entry>> outboxes;  // By owner.
    size_t changes = 0;
    size_t bytes = 0;
  };

  std::vector<std::unique_ptr<Sender>> senders_;  // Null while it has sent nothing, so that idle views stay small.
};

}  // namespace freshet
