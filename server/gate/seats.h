#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <utility>

#include "catalog/role.h"
#include "common/error.h"

namespace freshet {

Error too_many_connections();

/// Counts who is logged in. A connection takes its seat once it has proved who it is, so a cancel request needs none,
/// and strangers fill none. Safe on any thread.
class Seats {
 public:
  /// The last few are for superusers, so that one can come and make room.
  static constexpr size_t kReserved = 3;

  class Seat {
   public:
    Seat(Seat&& other) noexcept : seats_(std::exchange(other.seats_, nullptr)), role_(other.role_) {}
    ~Seat();

   private:
    friend class Seats;
    Seat(Seats& seats, RoleId role) : seats_(&seats), role_(role) {}

    Seats* seats_;
    RoleId role_;
  };

  explicit Seats(size_t count) : count_(count) {}

  /// Throws 53300 if none is free, or the role has all that it may.
  Seat take(const Role& role);

 private:
  const size_t count_;
  std::mutex mutex_;
  size_t taken_ = 0;
  std::map<RoleId, size_t> taken_by_;
};

}  // namespace freshet
