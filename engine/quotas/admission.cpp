#include "engine/quotas/admission.h"

#include <algorithm>

#include "engine/quotas/usage.h"

namespace freshet {

void admit_rows(SessionState& session, const Relation& target, const Catalog& catalog, uint64_t rows) {
  if (catalog.roles().size() == 1) return;
  std::vector<RolePtr> roles = limited_payers(target, catalog);
  for (RolePtr role : {catalog.find_role(session.role()), catalog.find_role(session.facts(catalog)->session_user)}) {
    if (role && role->quotas.any() && std::ranges::count(roles, role) == 0) roles.push_back(std::move(role));
  }
  Throttle& throttle = session.engine.throttle;
  const Throttle::Tickets tickets = throttle.take(roles, rows);
  // Other roles' commits would wait too. The rows count all the same, so the role's next write waits for them.
  if (tickets.empty() || session.has_right_of_way) return;
  try {
    while (!throttle.is_due(tickets, *session.engine.coordinator.snapshot()->catalog)) {
      session.client.keep_in_touch();
      session.interrupts.doorbell()->wait_until(std::chrono::steady_clock::now() + Throttle::kGlance);
      session.interrupts.check();
    }
  } catch (...) {
    throttle.refund(tickets, rows);
    throw;
  }
}

void require_room(SessionState& session, const Relation& target, const Catalog& catalog, uint64_t held_bytes) {
  if (limited_payers(target, catalog).empty()) return;
  const SnapshotPtr latest = session.engine.coordinator.snapshot();
  if (const RelationPtr stream = latest->catalog->find(target.id);
      stream != nullptr && stream->kind == RelationKind::Stream) {
    // What its retention will not keep takes no room.
    const uint64_t most = stream->retention.keeps_nothing() ? 0 : stream->retention.bytes;
    const uint64_t kept = latest->state(stream->id).stream.status.bytes_retained;
    held_bytes = std::min(held_bytes, most - std::min(most, kept));
  }
  if (std::optional<Error> refusal = lack_of_room(target, held_bytes, *latest)) throw std::move(*refusal);
}

}  // namespace freshet
