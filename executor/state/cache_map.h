#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "executor/state/cache.h"

namespace freshet {

/// One worker's values by key, each of which can be made again from an ordered table. Values do not move.
template <class T>
class CacheMap {
 public:
  size_t bytes() const { return bytes_; }

  T* find(std::string_view key) {
    const auto found = items_.find(key);
    if (found == items_.end()) return nullptr;
    found->second.heat = warmed(found->second.heat, arrivals_);
    return &found->second.value;
  }

  /// The key is new.
  T& add(std::string_view key, T value) {
    return items_.emplace(key, Item{std::move(value), warmed(0, arrivals_)}).first->second.value;
  }

  /// Says about how much memory the value of a key takes.
  void set_bytes(std::string_view key, size_t bytes) {
    Item& item = items_.find(key)->second;
    bytes_ -= item.bytes;
    bytes_ += item.bytes = bytes + key.size() + sizeof item;
  }

  void erase(std::string_view key) {
    if (const auto found = items_.find(key); found != items_.end()) erase(found);
  }

  void shed(double part) {
    if (part == 0) return;
    Coldest coldest;
    for (const auto& [key, item] : items_) coldest.count(item.heat);
    coldest.choose(part);
    for (auto item = items_.begin(); item != items_.end();) {
      if (coldest.takes(item->second.heat)) {
        erase(item++);
      } else {
        item->second.heat = coldest.cooled(item->second.heat);
        ++item;
      }
    }
  }

 private:
  struct Item {
    T value;
    Heat heat = 0;
    size_t bytes = 0;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Items = std::unordered_map<std::string, Item, Hash, std::equal_to<>>;

  void erase(Items::iterator item) {
    bytes_ -= item->second.bytes;
    items_.erase(item);
  }

  Items items_;
  size_t bytes_ = 0;
  uint32_t arrivals_ = 0;
};

}  // namespace freshet
