// A record's key is the packed key columns. Its value is the hash, the weight and the shown mark as varints, and then
// each fold: an accumulator's state as it lies in memory, or a packed datum.

#include "executor/state/keyed_state.h"

#include <utility>

#include "common/archive.h"
#include "executor/operator.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

void read_cell(std::string_view& bytes, const codegen::Cell& cell, codegen::Entry* entry) {
  if (cell.state_size > 0) {
    if (bytes.size() < cell.state_size) Reader::corrupt();
    std::memcpy(cell.bytes(entry), bytes.data(), cell.state_size);
    bytes.remove_prefix(cell.state_size);
    return;
  }
  Decimal room;  // The widest datum.
  cell.set(entry, read_packed(bytes, cell.type.layout(), &room) ? &room : nullptr);
}

}  // namespace

KeyedState::KeyedState(Crew& crew, const codegen::EntryLayout& layout, std::optional<uint32_t> timer_key)
    : crew_(crew), layout_(layout), timer_key_(timer_key) {
  for (size_t i = 0; i < crew.size(); ++i) shares_.emplace_back(layout);
}

size_t KeyedState::size() const {
  size_t entries = 0;
  for (const Share& share : shares_) entries += share.table.size();
  return entries;
}

void KeyedState::erase(const Worker& worker, Entry* entry) {
  Share& share = shares_[worker.index()];
  if ((entry->marks & mark::kSaved) != 0) {
    std::string key;
    append_key(key, entry);
    share.records.erase(shard_of(entry->hash), key);
  }
  entry->marks &= mark::kListed;
  share.table.erase(entry);
}

void KeyedState::erase(const Worker& worker, std::span<Entry* const> entries) {
  constexpr size_t kLead = 8;
  codegen::HashTable& from = table(worker);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i + 2 * kLead < entries.size()) __builtin_prefetch(entries[i + 2 * kLead]);
    if (i + kLead < entries.size()) __builtin_prefetch(from.buckets() + (entries[i + kLead]->hash & from.mask()));
    erase(worker, entries[i]);
  }
}

std::string KeyedState::name_of(const Entry* entry) const {
  std::string name;
  put_varint(name, entry->hash);
  append_key(name, entry);
  return name;
}

KeyedState::Entry* KeyedState::find(const Worker& worker, std::string_view name) {
  codegen::HashTable& entries = table(worker);
  if (entries.size() == 0) return nullptr;
  const uint64_t hash = Reader(name).varint();
  for (uint64_t place = hash;; ++place) {
    const codegen::HashTable::Bucket& bucket = entries.buckets()[place & entries.mask()];
    if (bucket.entry == nullptr || (bucket.hash == hash && name_of(bucket.entry) == name)) return bucket.entry;
  }
}

size_t KeyedState::count_due(int64_t bound) const {
  size_t due = 0;
  for (const Share& share : shares_) {
    for (const auto& [time, entries] : share.timers) {
      if (!is_complete(time, bound)) break;
      due += entries.size();
    }
  }
  return due;
}

std::vector<KeyedState::Entry*> KeyedState::take_due(const Worker& worker, int64_t bound) {
  auto& timers = shares_[worker.index()].timers;
  std::vector<Entry*> due;
  while (!timers.empty() && is_complete(timers.begin()->first, bound) && due.size() < Batch::kTargetRows) {
    const std::vector<Entry*>& earliest = timers.begin()->second;
    due.insert(due.end(), earliest.begin(), earliest.end());
    timers.erase(timers.begin());
  }
  return due;
}

void KeyedState::set_timer(Share& share, Entry* entry) const {
  const int64_t time = *static_cast<const int64_t*>(layout_.keys[*timer_key_].get(entry));
  share.timers.try_emplace(share.timers.end(), time)->second.push_back(entry);
  entry->marks |= mark::kTimed;
}

void KeyedState::save(StateId id, Checkpoint& checkpoint) {
  size_t changes = 0;
  for (const Share& share : shares_) changes += share.changed.size();
  crew_.each(changes, [&](const Worker& worker) {
    Share& share = shares_[worker.index()];
    std::string key;
    std::string value;
    for (Entry* entry : std::exchange(share.changed, {})) {
      entry->marks &= ~mark::kListed;
      if (!entry->live) continue;
      entry->marks |= mark::kSaved;
      key.clear();
      value.clear();
      append_key(key, entry);
      append_value(value, entry);
      share.records.put(shard_of(entry->hash), key, value);
    }
  });
  for (Share& share : shares_) {
    if (!share.records.empty()) checkpoint.keyed.push_back({id, std::exchange(share.records, {})});
  }
}

void KeyedState::load(StateId id, CheckpointStore& store) {
  store.load_keyed(id, [&](Shard shard, std::string_view key, std::string_view value) {
    Share& share = shares_[owner_of(shard, shares_.size())];
    Reader head(value);
    Entry* entry = share.table.insert(head.varint());
    entry->weight = unzigzag(head.varint());
    entry->marks = mark::kSaved | (head.varint() != 0 ? mark::kShown : 0);
    value = head.rest();
    for (const codegen::Cell& cell : layout_.keys) read_cell(key, cell, entry);
    for (const codegen::Cell& cell : layout_.folds) read_cell(value, cell, entry);
    if (timer_key_) set_timer(share, entry);
  });
}

void KeyedState::append_key(std::string& out, const Entry* entry) const {
  for (const codegen::Cell& cell : layout_.keys) append_packed(out, cell.type.layout(), cell.get(entry));
}

void KeyedState::append_value(std::string& out, Entry* entry) const {
  put_varint(out, entry->hash);
  put_varint(out, zigzag(entry->weight));
  put_varint(out, (entry->marks & mark::kShown) != 0 ? 1 : 0);
  for (const codegen::Cell& cell : layout_.folds) {
    if (cell.state_size > 0) {
      out.append(cell.bytes(entry), cell.state_size);
    } else {
      append_packed(out, cell.type.layout(), cell.get(entry));
    }
  }
}

}  // namespace freshet
