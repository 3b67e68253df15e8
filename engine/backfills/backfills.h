#pragma once

#include <map>
#include <memory>
#include <thread>

#include "catalog/relation.h"
#include "engine/backfills/ticket.h"

namespace freshet {

class Engine;

/// Keeps a thread at work on each view and sink that the catalog says is being built. So a restart needs no code of its
/// own, and dropping the relation is the one way to stop a backfill. Safe on any thread.
class Backfills {
 public:
  explicit Backfills(Engine& engine) : engine_(engine) {}

  /// Stops them all, and leaves them to the next start.
  ~Backfills();

  /// For after any change to the catalog.
  void follow_catalog();

  /// That of the backfill that has this id, or will have while the ticket is held.
  std::shared_ptr<BackfillTicket> ticket(RelationId id);

  /// Drops the relation, unless it has been built or dropped meanwhile.
  bool abandon(RelationId id);

 private:
  struct Job {
    std::atomic<bool> is_over = false;
    std::jthread thread;
  };

  std::shared_ptr<BackfillTicket> locked_ticket(RelationId id);
  void work(const Relation& relation, BackfillTicket& ticket, const std::stop_token& stop);
  bool drop_unbuilt(RelationId id);

  Engine& engine_;
  std::mutex mutex_;
  std::map<RelationId, std::weak_ptr<BackfillTicket>> tickets_;
  std::map<RelationId, Job> jobs_;
};

}  // namespace freshet
