#include "engine/statements/invocation.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/logging.h"
#include "engine/quotas/usage.h"

namespace freshet {

void Invocation::require_writable(std::string_view command) const {
  if (!transaction().read_only) return;
  throw Error(sqlstate::kReadOnlySqlTransaction, fmt::format("cannot execute {} in a read-only transaction", command));
}

bool Invocation::change_catalog(const Record& record, std::string_view tag, std::string_view names) const {
  const CatalogChange& change = std::get<CatalogRecord>(record).change;
  check_quotas(change, *latest);
  Coordinator& coordinator = engine().coordinator;
  const auto receipt = coordinator.change_catalog(record, catalog().version());
  if (!receipt) return false;
  // A backfill may yet be undone.
  const auto starts_backfill = [&](const Relation& relation) { return relation.build && !catalog().find(relation.id); };
  if (std::ranges::none_of(change.relations, starts_backfill)) session.block.note_ddl(fmt::format("{} {}", tag, names));
  // Not the statement's text, which may hold passwords.
  const RolePtr role = catalog().find_role(session.identity.role);
  logging::info(
      "changed the catalog",
      {{"command", tag}, {"names", names}, {"role", role ? role->name : ""}, {"connection", session.identity.pid}});
  engine().links.follow_catalog();
  engine().backfills.follow_catalog();
  if (session.settings.effects().synchronous_commit) coordinator.log().wait_until_durable(receipt->position);
  return true;
}

}  // namespace freshet
