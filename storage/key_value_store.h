#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

class Rocks;

/// The records of checkpoints. Throws 58030, 53100 or XX001.
class KeyValueStore {
 public:
  /// Changes that take effect together, durably, at commit(). They come in strictly ascending order of their keys.
  /// A small update is one record of RocksDB's log. A large one streams into table files, which RocksDB then adopts,
  /// so that it takes little memory and is written once.
  class Update {
   public:
    explicit Update(KeyValueStore& store);
    ~Update();

    void put(std::string_view key, std::string_view value);
    void erase(std::string_view key);

    /// Up to `end`, which is left out. The next change must not come before `end`.
    void erase_range(std::string_view begin, std::string_view end);

    /// A hint that the next key is far from the last, so that no table file should span the keys between them.
    void skip();

    void commit();

   private:
    class Writer;
    std::unique_ptr<Writer> writer_;
  };

  explicit KeyValueStore(Rocks& rocks);

  std::optional<std::string> get(std::string_view key) const;

  /// Gives `use` the records whose keys start with `prefix`, in order. The keys come without it.
  void scan(std::string_view prefix,
            const std::function<void(std::string_view key, std::string_view value)>& use) const;

  /// Frees the disk space of a range that was erased, if it is much. Otherwise later compactions do.
  void reclaim(std::string_view begin, std::string_view end);

 private:
  Rocks& rocks_;
  std::filesystem::path staging_;
};

}  // namespace freshet
