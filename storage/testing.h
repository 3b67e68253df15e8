#pragma once

// What this folder's tests share.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>
#include <string>

#include "common/error.h"
#include "storage/ordered_table.h"

namespace freshet {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "freshet-storage-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("could not create " + name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The SQLSTATE that `body` throws, or "none".
std::string code_of(const auto& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.code;
  }
  return "none";
}

using Random = std::mt19937_64;

/// From few and awkward bytes, so that keys collide and are prefixes of one another.
inline std::string random_bytes(Random& random, size_t size) {
  constexpr std::string_view kAlphabet("\0\1a\xff", 4);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = kAlphabet[random() % kAlphabet.size()];
  return bytes;
}

/// Keys that sort as their numbers do.
inline std::string numbered_key(uint64_t number) { return "key" + std::to_string(1'000'000'000 + number); }

/// The reference for an OrderedTable: the weight and shard of each key.
struct Model {
  std::map<std::string, std::pair<int64_t, Shard>> entries;

  static Model of(const OrderedTable& table) {
    Model model;
    for (auto cursor = table.seek(""); cursor.valid(); cursor.next()) {
      const auto [key, weight, shard] = cursor.entry();
      EXPECT_TRUE(model.entries.empty() || model.entries.rbegin()->first < key);
      model.entries.emplace_hint(model.entries.end(), key, std::pair(weight, shard));
    }
    EXPECT_EQ(table.size(), model.entries.size());
    return model;
  }

  int64_t add(const std::string& key, int64_t weight, Shard shard) {
    const auto entry = entries.try_emplace(key, 0, shard).first;
    const int64_t sum = entry->second.first += weight;
    if (sum == 0) entries.erase(entry);
    return sum;
  }

  bool operator==(const Model&) const = default;
};

}  // namespace freshet
