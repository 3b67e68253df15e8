#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "common/clock.h"

namespace freshet {

class Catalog;
class Engine;
struct CatalogChange;

struct DatabaseOptions {
  static constexpr size_t kMaxWorkers = 256;
  static constexpr uint64_t kLeastMemoryBytes = 1024;
  static constexpr int64_t kLatestSetTime = 253'402'300'799'999'999;  ///< The end of the year 9999.

  std::filesystem::path folder;
  size_t workers = 1;
  uint64_t memory_bytes = uint64_t{4} << 30;  ///< The budget of the whole process.
  /// A checkpoint starts when this much input, or any input this long ago, would have to be replayed after a crash.
  uint64_t checkpoint_bytes = uint64_t{256} << 20;
  int64_t checkpoint_micros = 30'000'000;
  std::optional<uint64_t> disk_reserve_bytes;  ///< See DiskSpace.
  Clock clock = system_time;
  bool clock_can_be_set = false;  ///< By `SET freshet.clock`, for tests.

  /// Recovery may need records from the sources of streams that keep no rows. It asks now and then whether to stop
  /// waiting for one, unless it may go on without.
  bool accept_lost_records = false;
  std::function<bool()> stop_is_wanted = [] { return false; };
};

/// Freshet without sockets.
class Database {
 public:
  /// Creates the folder or recovers it. Throws if it is locked, damaged, or of an unknown format.
  explicit Database(DatabaseOptions options);

  /// Stops cleanly, with a last checkpoint. Every Session must be gone.
  ~Database();

  std::shared_ptr<const Catalog> catalog() const;
  bool takes_writes() const;

  /// Returns once the change is durable. It is for a time when no Session exists.
  void change_catalog(const CatalogChange& change);

 private:
  friend class Session;

  std::unique_ptr<Engine> engine_;
};

}  // namespace freshet
