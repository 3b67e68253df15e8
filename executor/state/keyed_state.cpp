// A frozen group's name is its naming columns in their ordered form, and its record is its value and then its key.

#include "executor/state/keyed_state.h"

#include <utility>

#include "common/archive.h"
#include "executor/operator.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// Two buckets, and places on the lists of changes and timers.
constexpr size_t kBytesBesideEntry = 2 * sizeof(codegen::HashTable::Bucket) + 2 * sizeof(void*);

}  // namespace

KeyedState::KeyedState(Crew& crew, const codegen::EntryLayout& layout, size_t named_by,
                       std::optional<uint32_t> timer_key)
    : crew_(crew), layout_(layout), named_by_(named_by), timer_key_(timer_key), frozen_(crew) {
  for (size_t i = 0; i < crew.size(); ++i) shares_.emplace_back(layout);
}

size_t KeyedState::hot_size() const {
  size_t entries = 0;
  for (const Share& share : shares_) entries += share.table.size();
  return entries;
}

size_t KeyedState::bytes() const {
  size_t bytes = frozen_.bytes();
  for (const Share& share : shares_) bytes += share.table.size() * (layout_.size + share.text_bytes);
  return bytes;
}

void KeyedState::erase(const Worker& worker, Entry* entry) {
  Share& share = shares_[worker.index()];
  if ((entry->marks & mark::kSaved) != 0) {
    std::string key;
    append_group_key(key, layout_, entry);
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

std::string KeyedState::identify(const Entry* entry) const {
  std::string identity;
  put_varint(identity, entry->hash);
  append_group_key(identity, layout_, entry);
  return identity;
}

KeyedState::Entry* KeyedState::find(const Worker& worker, std::string_view identity) {
  codegen::HashTable& entries = table(worker);
  Reader reader(identity);
  const uint64_t hash = reader.varint();
  for (uint64_t place = hash; entries.size() > 0; ++place) {
    const codegen::HashTable::Bucket& bucket = entries.buckets()[place & entries.mask()];
    if (bucket.entry == nullptr) break;
    if (bucket.hash == hash && identify(bucket.entry) == identity) return bucket.entry;
  }
  if (frozen_.empty(worker)) return nullptr;

  std::string name;
  std::string_view key = reader.rest();
  for (const codegen::Cell& cell : layout_.keys) {
    Decimal room;  // The widest datum.
    append_ordered(name, cell.type.layout(), read_packed(key, cell.type.layout(), &room) ? &room : nullptr);
  }
  Entry* thawed = nullptr;
  frozen_.take(worker, {&name, 1}, [&](size_t /*index*/, std::string_view record) { thawed = insert(worker, record); });
  return thawed != nullptr && identify(thawed) == identity ? thawed : nullptr;
}

size_t KeyedState::count_due(int64_t bound) {
  size_t due = 0;
  crew_.each(0, [&](const Worker& worker) {
    for (const auto& [time, entries] : shares_[worker.index()].timers) {
      if (!is_complete(time, bound)) break;
      due += entries.size();
    }
    if (frozen_.has_due(worker, bound)) due += Batch::kTargetRows;
  });
  return due;
}

std::vector<KeyedState::Entry*> KeyedState::take_due(const Worker& worker, int64_t bound) {
  auto& timers = shares_[worker.index()].timers;
  const auto has_due = [&] { return !timers.empty() && is_complete(timers.begin()->first, bound); };
  if (!has_due()) thaw_due(worker, bound, [](Entry*) {});
  std::vector<Entry*> due;
  while (has_due() && due.size() < Batch::kTargetRows) {
    const std::vector<Entry*>& earliest = timers.begin()->second;
    due.insert(due.end(), earliest.begin(), earliest.end());
    timers.erase(timers.begin());
  }
  return due;
}

void KeyedState::set_timer(Share& share, Entry* entry) const {
  share.timers.try_emplace(share.timers.end(), due_time(entry))->second.push_back(entry);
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
      append_group_key(key, layout_, entry);
      append_group_value(value, layout_, entry);
      share.records.put(shard_of(entry->hash), key, value);
    }
  });
  for (Share& share : shares_) {
    if (!share.records.empty()) checkpoint.keyed.push_back({id, std::exchange(share.records, {})});
  }
  frozen_.save(id, checkpoint);
}

void KeyedState::load(StateId id, CheckpointStore& store) {
  store.load_keyed(id, [&](Shard shard, std::string_view key, std::string_view value) {
    Share& share = shares_[owner_of(shard, shares_.size())];
    Entry* entry = share.table.insert(hash_in_group_value(value));
    entry->marks = mark::kSaved;
    set_heat(entry, warmed(0, share.arrivals));
    read_group_key(key, layout_, entry);
    read_group_value(value, layout_, entry);
    if (timer_key_) set_timer(share, entry);
  });
  frozen_.load(id, store);
}

void KeyedState::weigh(size_t extra_bytes, size_t spare_bytes) {
  size_t used = 0;
  for (Share& share : shares_) {
    const size_t entries = share.table.size();
    if (share.arrivals - share.arrivals_when_sampled > entries / 8) {
      share.arrivals_when_sampled = share.arrivals;
      share.text_bytes = share.table.typical_text_bytes();
    }
    const size_t in_table = entries * (layout_.size + kBytesBesideEntry);
    used += in_table + entries * (share.text_bytes + extra_bytes);
    spare_bytes += std::max(share.table.reserved_bytes(), in_table) - in_table;
  }
  used_.set(used);
  spare_.set(spare_bytes);
}

std::string KeyedState::name_of(const Entry* entry) const {
  std::string name;
  for (const codegen::Cell& cell : std::span(layout_.keys).first(named_by_)) {
    append_ordered(name, cell.type.layout(), cell.get(entry));
  }
  return name;
}

void KeyedState::fill(Entry* entry, std::string_view record) const {
  read_group_value(record, layout_, entry);
  read_group_key(record, layout_, entry);
}

KeyedState::Entry* KeyedState::insert(const Worker& worker, std::string_view record) {
  Entry* entry = table(worker).insert(hash_in_group_value(record));
  fill(entry, record);
  changed(worker, entry);
  return entry;
}

void KeyedState::recall(const Worker& worker, std::span<Entry* const> located) {
  if (frozen_.empty(worker)) return;
  std::vector<Entry*> blank;
  std::vector<std::string> names;
  for (Entry* entry : located) {
    if (heat_of(entry) != 0) continue;
    blank.push_back(entry);
    names.push_back(name_of(entry));
  }
  frozen_.take(worker, names, [&](size_t index, std::string_view record) { fill(blank[index], record); });
}

void KeyedState::freeze(const Worker& worker, Entry* entry, std::optional<int64_t> due) {
  thread_local std::string record;
  record.clear();
  append_group_value(record, layout_, entry);
  append_group_key(record, layout_, entry);
  frozen_.add(worker, shard_of(entry->hash), name_of(entry), due, record);
  erase(worker, entry);
}

void KeyedState::freeze_coldest(const Worker& worker, double part) {
  Share& share = shares_[worker.index()];
  const bool restarts = should_restart(worker);
  if (part == 0 && !restarts) return;
  Coldest coldest;
  share.table.for_each([&](const Entry* entry) { coldest.count(heat_of(entry)); });
  coldest.choose(restarts ? 1 : part);
  std::vector<std::pair<std::string, Entry*>> leaving;
  share.table.for_each([&](Entry* entry) {
    if ((entry->marks & mark::kTouched) == 0 && coldest.takes(heat_of(entry))) {
      leaving.emplace_back(name_of(entry), entry);
    } else {
      set_heat(entry, coldest.cooled(heat_of(entry)));
    }
  });
  std::ranges::sort(leaving);
  for (size_t i = 0; i < leaving.size(); ++i) {
    frozen_.fetch_ahead(worker, leaving, i, &std::pair<std::string, Entry*>::first);
    Entry* entry = leaving[i].second;
    freeze(worker, entry, timer_key_ ? std::optional(due_time(entry)) : std::nullopt);
  }
  for (auto& [time, entries] : share.timers) std::erase_if(entries, [](const Entry* entry) { return !entry->live; });
  std::erase_if(share.timers, [](const auto& timer) { return timer.second.empty(); });
  if (share.table.size() == 0) release_memory(worker);
}

void KeyedState::thaw(const Worker& worker, std::span<Entry* const> others, const std::function<void(Entry*)>& adopt) {
  std::vector<std::string> names;
  names.reserve(others.size());
  for (const Entry* other : others) names.push_back(name_of(other));
  frozen_.take(worker, names, [&](size_t /*index*/, std::string_view record) { adopt(insert(worker, record)); });
}

bool KeyedState::thaw_due(const Worker& worker, int64_t before, const std::function<void(Entry*)>& adopt) {
  return frozen_.take_due(worker, before, [&](std::string_view record) { adopt(insert(worker, record)); });
}

bool KeyedState::should_restart(const Worker& worker) {
  constexpr size_t kSmallCapacity = 64;
  const codegen::HashTable& entries = table(worker);
  return is_spare_room_wanted() && entries.capacity() > 3 * entries.size() + kSmallCapacity;
}

void KeyedState::release_memory(const Worker& worker) {
  Share& share = shares_[worker.index()];
  share.changed = std::vector<Entry*>();
  share.table.release();
}

}  // namespace freshet
