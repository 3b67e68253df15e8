#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace freshet::testing {

/// How the folder `disk` misbehaves for a program under the fault layer. The test and the program share this through
/// the file `disk.faults`, so a change takes effect at once and outlasts the program. Make it before the program
/// starts.
class DiskFaults {
 public:
  enum class Call : uint8_t { None, Write, Sync, Read };

  static std::filesystem::path file_of(const std::filesystem::path& disk) { return disk.string() + ".faults"; }

  explicit DiskFaults(std::filesystem::path disk);
  DiskFaults(const DiskFaults&) = delete;
  ~DiskFaults();

  /// The sizes of all files on the disk.
  uint64_t used_bytes() const;

  /// Sets the disk's size so that this much is free now. Files then grow only as far as they fit, and beyond that get
  /// ENOSPC. Deleting or shortening one frees its bytes, and statvfs tells the truth.
  void leave_free(uint64_t bytes) { shared_->capacity = used_bytes() + bytes; }
  void lift_limit() { shared_->capacity = kNoLimit; }

  /// From now on, such calls fail with EIO on files whose path holds `part`, once `spared` of them have passed.
  void fail(Call call, std::string_view part = {}, int spared = 0);
  void heal() { shared_->failing = Call::None; }

  /// How many calls have got ENOSPC or EIO, which shows that a test has met its fault.
  uint64_t injected() const { return shared_->injected; }

  // For the layer.
  std::optional<uint64_t> capacity() const;
  bool may_fail(Call call) const { return shared_->failing == call; }
  bool fails_on(std::string_view path);
  void count_injected() { ++shared_->injected; }

 private:
  static constexpr uint64_t kNoLimit = UINT64_MAX;

  struct Shared {
    std::atomic<uint64_t> capacity = kNoLimit;
    std::atomic<uint64_t> injected = 0;
    std::atomic<int64_t> spared = 0;
    std::atomic<Call> failing = Call::None;
    char part[256] = {};
  };

  std::filesystem::path disk_;
  Shared* shared_;
};

}  // namespace freshet::testing
