#include "executor/state/shuffle.h"

#include "executor/state/sort_entries.h"

namespace freshet {

void Shuffle::send(const Worker& worker, const Entry& change, std::string_view trailer) {
  std::unique_ptr<Sender>& sender = senders_[worker.index()];
  if (sender == nullptr) sender = std::make_unique<Sender>(senders_.size());
  const size_t size = change.key.size();
  char* copy = sender->keys.allocate(size + trailer.size());
  change.key.copy(copy, size);
  trailer.copy(copy + size, trailer.size());
  sender->outboxes[owner_of(change.shard, senders_.size())].push_back({{copy, size}, change.weight, change.shard});
  ++sender->changes;
  sender->bytes += sizeof change + size + trailer.size();
}

size_t Shuffle::size() const {
  size_t changes = 0;
  for (const auto& sender : senders_) changes += sender != nullptr ? sender->changes : 0;
  return changes;
}

size_t Shuffle::bytes() const {
  size_t bytes = 0;
  for (const auto& sender : senders_) bytes += sender != nullptr ? sender->bytes : 0;
  return bytes;
}

size_t Shuffle::bytes_sent_by(const Worker& worker) const {
  const auto& sender = senders_[worker.index()];
  return sender != nullptr ? sender->bytes : 0;
}

std::vector<Shuffle::Entry> Shuffle::receive(const Worker& owner) const {
  std::vector<std::span<const Entry>> lists;
  for (const auto& sender : senders_) {
    if (sender != nullptr && !sender->outboxes[owner.index()].empty())
      lists.emplace_back(sender->outboxes[owner.index()]);
  }
  return sort_and_sum(lists);
}

std::vector<Shuffle::Entry> Shuffle::sent_by(const Worker& worker, size_t owner) const {
  const auto& sender = senders_[worker.index()];
  if (sender == nullptr) return {};
  const std::span<const Entry> list = sender->outboxes[owner];
  return sort_and_sum({&list, 1});
}

void Shuffle::clear() {
  for (auto& sender : senders_) sender.reset();
}

}  // namespace freshet
