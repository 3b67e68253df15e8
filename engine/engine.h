#pragma once

#include "engine/backfills/backfills.h"
#include "engine/commit/checkpointer.h"
#include "engine/connectors/links.h"
#include "engine/quotas/warden.h"
#include "engine/sessions/registry.h"
#include "engine/statements/statement_cache.h"

namespace freshet {

/// The parts that all sessions share, in the order in which they start.
class Engine {
 public:
  explicit Engine(DatabaseOptions given);

  /// The first of `count` numbers for rows of tables that have no key.
  int64_t take_row_numbers(size_t count) { return next_row_number_.fetch_add(static_cast<int64_t>(count)); }

  /// Why new data is refused now, if it is. It waits for no epoch.
  std::optional<Error> refusal() const;

  const DatabaseOptions options;
  DataFolder folder;
  RowFiles files;
  CheckpointStore store;
  codegen::Compiler compiler;
  ThreadPool pool;
  Coordinator coordinator;
  Checkpointer checkpointer;
  Throttle throttle;
  Warden warden{coordinator};
  Links links;
  Backfills backfills{*this};
  StatementCache plans;
  SessionRegistry sessions;
  const int64_t started = system_time();

  /// A statement that lost a conflict holds this while it runs again, and other commits to tables pass through it, so
  /// that a long statement is not beaten for ever by short ones.
  std::mutex right_of_way;

 private:
  std::atomic<int64_t> next_row_number_;
};

}  // namespace freshet
