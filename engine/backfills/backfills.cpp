#include "engine/backfills/backfills.h"

#include <pthread.h>

#include "common/logging.h"
#include "engine/backfills/backfill.h"
#include "engine/engine.h"

namespace freshet {
namespace {

constexpr std::chrono::milliseconds kRetry{250};

bool is_being_built(const Catalog& catalog, RelationId id) {
  const RelationPtr relation = catalog.find(id);
  return relation != nullptr && relation->build;
}

}  // namespace

Backfills::~Backfills() {
  for (auto& [id, job] : jobs_) job.thread.request_stop();
}

void Backfills::follow_catalog() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(jobs_, [](const auto& item) { return item.second.is_over.load(); });
  std::erase_if(tickets_, [](const auto& item) { return item.second.expired(); });
  const std::shared_ptr<const Catalog> catalog = engine_.coordinator.snapshot()->catalog;
  for (auto& [id, job] : jobs_) {
    if (!is_being_built(*catalog, id)) job.thread.request_stop();
  }
  for (const auto& [id, relation] : catalog->relations()) {
    if (!relation->build || jobs_.contains(id)) continue;
    const std::shared_ptr<BackfillTicket> ticket = locked_ticket(id);
    ticket->started = engine_.coordinator.now();
    Job& job = jobs_[id];
    job.thread = std::jthread([this, &job, relation, ticket](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), "freshet-build");
      work(*relation, *ticket, stop);
      job.is_over = true;
    });
  }
}

std::shared_ptr<BackfillTicket> Backfills::ticket(RelationId id) {
  const std::scoped_lock lock(mutex_);
  return locked_ticket(id);
}

std::shared_ptr<BackfillTicket> Backfills::locked_ticket(RelationId id) {
  std::shared_ptr<BackfillTicket> ticket = tickets_[id].lock();
  if (ticket == nullptr) tickets_[id] = ticket = std::make_shared<BackfillTicket>();
  return ticket;
}

void Backfills::work(const Relation& relation, BackfillTicket& ticket, const std::stop_token& stop) {
  std::optional<Error> failure;
  try {
    run_backfill(engine_, relation.id, ticket, stop);
    return ticket.end(std::nullopt);
  } catch (...) {
    failure = current_error();
  }
  if (stop.stop_requested()) return ticket.end(failure);
  logging::warn("backfill failed", {{"name", relation.name}, {"sqlstate", failure->code}, {"error", failure->message}});
  // Its journal grows for as long as it is in the catalog, and the drop may have to wait until writes are taken again.
  for (bool is_dropped = false; !is_dropped && !stop.stop_requested();) {
    try {
      drop_unbuilt(relation.id);
      is_dropped = true;
    } catch (const Error&) {
      ticket.end(failure);
      std::this_thread::sleep_for(kRetry);
    }
  }
  ticket.end(failure);
}

bool Backfills::abandon(RelationId id) {
  const bool is_dropped = drop_unbuilt(id);
  follow_catalog();
  return is_dropped;
}

bool Backfills::drop_unbuilt(RelationId id) {
  Coordinator& coordinator = engine_.coordinator;
  while (true) {
    const std::shared_ptr<const Catalog> catalog = coordinator.snapshot()->catalog;
    if (!is_being_built(*catalog, id)) return false;
    if (const auto receipt = coordinator.change_catalog(CatalogRecord{{.dropped = {id}}}, catalog->version())) {
      coordinator.log().wait_until_durable(receipt->position);
      return true;
    }
  }
}

}  // namespace freshet
