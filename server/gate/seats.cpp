#include "server/gate/seats.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet {

Error too_many_connections() {
  return Error(sqlstate::kTooManyConnections, "sorry, too many clients already")
      .with_hint("Close some connections, or start the server with a higher --max-connections.");
}

Seats::Seat::~Seat() {
  if (seats_ == nullptr) return;
  const std::scoped_lock lock(seats_->mutex_);
  --seats_->taken_;
  if (--seats_->taken_by_[role_] == 0) seats_->taken_by_.erase(role_);
}

Seats::Seat Seats::take(const Role& role) {
  const std::scoped_lock lock(mutex_);
  if (taken_ >= count_) throw too_many_connections();
  if (!role.superuser) {
    if (taken_ >= count_ - std::min(kReserved, count_ / 2)) {
      throw Error(sqlstate::kTooManyConnections, "remaining connection slots are reserved for superusers");
    }
    const auto own = taken_by_.find(role.id);
    if (role.connection_limit >= 0 &&
        std::cmp_greater_equal(own == taken_by_.end() ? 0 : own->second, role.connection_limit)) {
      throw Error(sqlstate::kTooManyConnections, fmt::format("too many connections for role \"{}\"", role.name));
    }
  }
  ++taken_by_[role.id];
  ++taken_;
  return {*this, role.id};
}

}  // namespace freshet
