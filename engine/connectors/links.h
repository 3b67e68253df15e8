#pragma once

#include "engine/commit/coordinator.h"
#include "engine/connectors/link_thread.h"
#include "engine/quotas/throttle.h"

namespace freshet {

/// Keeps a thread for each source and sink that is not paused. Safe on any thread.
class Links {
 public:
  Links(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files, Throttle& throttle);
  ~Links();

  /// Starts and stops threads to match the latest catalog. Those that it stops are gone when it returns.
  void follow_catalog();

  /// Calls `work` while the thread of that identity is gone, so that its position stands still.
  void while_stopped(const std::string& identity, const std::function<void()>& work);

  LinkStatus status(RelationId id) const { return board_.get(id); }

 private:
  Coordinator& coordinator_;
  codegen::Compiler& compiler_;
  RowFiles& files_;
  Throttle& throttle_;
  StatusBoard board_;
  std::mutex mutex_;
  std::map<std::string, LinkThread> threads_;  // By identity.
  std::multiset<std::string> stopped_;
};

}  // namespace freshet
