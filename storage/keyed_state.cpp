#include "storage/keyed_state.h"

#include <algorithm>
#include <utility>

#include "common/archive.h"
#include "storage/bytes.h"

// In memory, a change is two varints, the key and the value. The first is the key's size, and the second is 0 for an
// erasure, or else the value's size plus 1.

namespace freshet {
namespace {

struct Change {
  std::string_view key;
  std::string_view value;
  bool erased;

  const char* end() const { return value.data() + value.size(); }
};

size_t take_size(const char*& from) {
  size_t size = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(*from++);
    size |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return size;
  }
}

Change change_at(const char* from) {
  const size_t key_size = take_size(from);
  const size_t tag = take_size(from);
  return {{from, key_size}, {from + key_size, tag == 0 ? 0 : tag - 1}, tag == 0};
}

/// Stands for a change while it is sorted. Of two changes, the later has the greater address.
struct Handle {
  uint64_t head;
  const char* change;
};

/// Sorts by key and then by age, eight bytes at a time. The keys agree before `depth`, if padded with zeros.
void sort_changes(std::span<Handle> handles, size_t depth) {
  constexpr size_t kMaxDepth = 64;
  constexpr size_t kFewHandles = 8;
  if (handles.size() <= kFewHandles || depth == kMaxDepth) {
    std::ranges::sort(handles, {}, [](const Handle& h) { return std::pair(change_at(h.change).key, h.change); });
    return;
  }
  for (Handle& handle : handles) handle.head = head_of<uint64_t>(change_at(handle.change).key, depth);
  if (!std::ranges::is_sorted(handles, {}, &Handle::head)) std::ranges::sort(handles, {}, &Handle::head);
  while (!handles.empty()) {
    size_t tied = 1;
    while (tied < handles.size() && handles[tied].head == handles.front().head) ++tied;
    if (tied > 1) sort_changes(handles.first(tied), depth + sizeof(uint64_t));
    handles = handles.subspan(tied);
  }
}

std::string take_shard(std::span<KeyedChanges> changes, Shard shard) {
  std::string bytes;
  for (KeyedChanges& some : changes) {
    if (bytes.empty()) {
      bytes = some.take(shard);
    } else {
      bytes += some.take(shard);
    }
  }
  return bytes;
}

}  // namespace

void KeyedChanges::put(Shard shard, std::string_view key, std::string_view value) { append(shard, key, value, false); }

void KeyedChanges::erase(Shard shard, std::string_view key) { append(shard, key, {}, true); }

void KeyedChanges::append(Shard shard, std::string_view key, std::string_view value, bool erased) {
  if (shards_.empty()) shards_.resize(kShardCount);
  std::string& out = shards_[shard];
  put_varint(out, key.size());
  put_varint(out, erased ? 0 : value.size() + 1);
  out += key;
  out += value;
}

std::string KeyedChanges::take(Shard shard) { return shards_.empty() ? std::string() : std::move(shards_[shard]); }

void write_keyed(KeyValueStore::Update& update, std::string_view prefix, std::span<KeyedChanges> changes) {
  std::vector<Handle> handles;
  std::string key(prefix);
  for (size_t shard = 0; shard < kShardCount; ++shard) {
    const std::string bytes = take_shard(changes, static_cast<Shard>(shard));
    handles.clear();
    for (const char* at = bytes.data(); at != bytes.data() + bytes.size(); at = change_at(at).end()) {
      handles.push_back({0, at});
    }
    sort_changes(handles, 0);

    for (size_t i = 0; i < handles.size(); ++i) {
      const Change change = change_at(handles[i].change);
      if (i + 1 < handles.size() && change_at(handles[i + 1].change).key == change.key) continue;
      key.resize(prefix.size());
      key.push_back(static_cast<char>(shard));
      key += change.key;
      if (change.erased) {
        update.erase(key);
      } else {
        update.put(key, change.value);
      }
    }
  }
}

}  // namespace freshet
