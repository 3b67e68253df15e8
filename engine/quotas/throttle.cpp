#include "engine/quotas/throttle.h"

#include <algorithm>
#include <utility>

namespace freshet {

Throttle::Tickets Throttle::take(std::span<const RolePtr> roles, uint64_t rows) {
  Tickets tickets;
  for (const RolePtr& role : roles) {
    if (!role->quotas.ingest_rate) continue;
    const std::scoped_lock lock(mutex_);
    Bucket& bucket = filled(*role);
    bucket.rows_this_second += rows;
    tickets.push_back({role->id, bucket.taken += static_cast<double>(rows)});
  }
  return tickets;
}

bool Throttle::is_due(const Tickets& tickets, const Catalog& catalog) {
  return std::ranges::all_of(tickets, [&](const Ticket& ticket) {
    const RolePtr role = catalog.find_role(ticket.role);
    const std::scoped_lock lock(mutex_);
    return role == nullptr || filled(*role).granted >= ticket.end;
  });
}

void Throttle::refund(const Tickets& tickets, uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  for (const Ticket& ticket : tickets) buckets_.at(ticket.role).granted += static_cast<double>(rows);
}

Throttle::Figures Throttle::figures(const Role& role) {
  const std::scoped_lock lock(mutex_);
  const Bucket& bucket = filled(role);
  return {bucket.rows_last_second, std::max(bucket.taken - bucket.granted, 0.0)};
}

Throttle::Bucket& Throttle::filled(const Role& role) {
  const Time now = std::chrono::steady_clock::now();
  const auto rate = static_cast<double>(role.quotas.ingest_rate.value_or(0));
  Bucket& bucket = buckets_.try_emplace(role.id, Bucket{.granted = rate, .filled_at = now}).first->second;
  const std::chrono::duration<double> passed = now - std::exchange(bucket.filled_at, now);
  bucket.granted =
      role.quotas.ingest_rate ? std::min(bucket.granted + rate * passed.count(), bucket.taken + rate) : bucket.taken;

  const int64_t second = std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count();
  if (const int64_t earlier = std::exchange(bucket.second, second); earlier != second) {
    bucket.rows_last_second = earlier + 1 == second ? bucket.rows_this_second : 0;
    bucket.rows_this_second = 0;
  }
  return bucket;
}

}  // namespace freshet
