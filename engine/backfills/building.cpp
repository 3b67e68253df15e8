#include "engine/backfills/building.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/quotas/usage.h"
#include "executor/backfill/history.h"
#include "executor/backfill/needed_history.h"

namespace freshet {
namespace {

/// Up to here, keeping writers waiting costs less than the checkpoint that a backfill beside them ends with.
constexpr uint64_t kFewRows = 32'768;
constexpr std::chrono::milliseconds kLongestWait{500};

constexpr std::chrono::milliseconds kGlance{20};

/// Few rows can be much work, as in a cross join.
class TakesLong : public std::exception {};

void note_missing_history(const Invocation& invocation, const Relation& view, std::string_view name) {
  for (const RelationPtr& input : inputs_lacking_history(view, *invocation.latest)) {
    const uint64_t expired = invocation.latest->state(input->id).stream.status.rows_expired;
    if (expired == 0) continue;
    invocation.session.notices.push_back(
        {.message = fmt::format(R"({} "{}" starts without the first {} rows of "{}", which are no longer retained)",
                                view.sink ? "sink" : "view", name, expired, input->name),
         .hint = "Create views before the data, or give the stream a longer retention."});
  }
}

void await(const Invocation& invocation, RelationId id, BackfillTicket& ticket) {
  while (!ticket.wait_for(kGlance)) {
    invocation.client.keep_in_touch();
    try {
      invocation.session.interrupts.check();
    } catch (const Error& error) {
      // A cancel that comes too late to undo it has no effect.
      if (error.code != sqlstate::kQueryCanceled || invocation.engine().backfills.abandon(id)) throw;
    }
  }
  Log& log = invocation.engine().coordinator.log();
  if (invocation.session.settings.effects().synchronous_commit) log.wait_until_durable(log.end());
}

/// Gives nothing if writers would have to wait too long, or a quota must be kept.
std::optional<bool> fill_at_once(const Invocation& invocation, CatalogRecord record, std::string_view tag,
                                 std::string_view names) {
  Relation& view = record.change.relations.front();
  const Build build = *view.build;
  const Relation planned = view;
  if (build.rows_per_second || history_rows(view, *invocation.latest) > kFewRows) return std::nullopt;
  // Only a backfill beside the writers is measured before it is shown.
  const auto limits_state = [](const RolePtr& role) { return role->quotas.state_bytes.has_value(); };
  if (std::ranges::any_of(limited_payers(view, invocation.catalog()), limits_state)) return std::nullopt;
  if (!build.replaces) view.build.reset();
  std::optional<std::chrono::steady_clock::time_point> deadline;
  record.prepare = [&](const Snapshot& present) {
    if (build.needs_history) require_history(planned, present);
    deadline = std::chrono::steady_clock::now() + kLongestWait;
  };
  record.check = [&] {
    if (std::chrono::steady_clock::now() > *deadline) throw TakesLong();
  };
  try {
    return invocation.change_catalog(record, tag, names);
  } catch (const TakesLong&) {
    return std::nullopt;
  }
}

}  // namespace

bool build(const Invocation& invocation, CatalogRecord record, std::string_view tag, std::string_view names) {
  Relation& view = record.change.relations.front();
  if (!view.build) view.build = Build{};
  const std::shared_ptr<BackfillTicket> ticket = invocation.engine().backfills.ticket(view.id);
  std::optional<bool> is_logged = fill_at_once(invocation, record, tag, names);
  if (!is_logged) {
    view.build->in_background = true;
    is_logged = invocation.change_catalog(record, tag, names);
  }
  if (!*is_logged) return false;
  if (view.build->in_background || view.build->replaces) {
    await(invocation, view.id, *ticket);
    invocation.session.block.note_ddl(fmt::format("{} {}", tag, names));
  }
  note_missing_history(invocation, view, names);
  return true;
}

}  // namespace freshet
