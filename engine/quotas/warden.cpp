#include "engine/quotas/warden.h"

#include <fmt/core.h>
#include <pthread.h>

#include "common/logging.h"
#include "engine/commit/coordinator.h"
#include "engine/connectors/link_thread.h"
#include "engine/quotas/usage.h"

namespace freshet {
namespace {

constexpr std::chrono::milliseconds kRound{100};

/// With a plan that reads nothing and gives nothing.
Relation stopped(Relation view, const Role& role) {
  view.stopped = fmt::format("it outgrew the quota of role \"{}\"", role.name);
  view.query->op = plan::Values{};
  view.query->inputs.clear();
  view.query->properties.frontiers.clear();
  view.state_ttl.reset();
  view.row_retention.reset();
  return view;
}

/// False if there is nothing more to do for now.
bool stop_one(Coordinator& coordinator) {
  const SnapshotPtr snapshot = coordinator.snapshot();
  const Catalog& catalog = *snapshot->catalog;
  for (const auto& [id, role] : catalog.roles()) {
    const RelationPtr view = view_to_stop(*role, catalog, *snapshot);
    if (view == nullptr) continue;
    // One that is still being built has nothing to lose.
    const CatalogChange change =
        view->build ? CatalogChange{.dropped = {view->id}} : CatalogChange{.relations = {stopped(*view, *role)}};
    if (coordinator.change_catalog(CatalogRecord{change}, catalog.version())) {
      logging::warn("view stopped by a quota", {{"view", view->name}, {"role", role->name}});
    }
    return true;
  }
  return false;
}

void watch(Coordinator& coordinator, const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "freshet-quotas");
  while (sleep_unless_stopped(kRound, stop)) {
    try {
      while (!stop.stop_requested() && stop_one(coordinator)) continue;
    } catch (...) {
      // Writes are being refused, so no view grows. The next round tries again.
      logging::debug("could not stop a view", {{"error", current_error().message}});
    }
  }
}

}  // namespace

Warden::Warden(Coordinator& coordinator)
    : thread_([&coordinator](const std::stop_token& stop) { watch(coordinator, stop); }) {}

}  // namespace freshet
