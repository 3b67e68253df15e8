#pragma once

#include "engine/statements/execution.h"
#include "engine/statements/transaction_block.h"

namespace freshet {

/// What lasts from one statement of a session to the next.
struct SessionState {
  SessionState(Engine& engine, std::string user)
      : engine(engine), settings(std::move(user)), block(engine, settings, notices) {}

  /// Sends the notices that have gathered, as far as the client wants them.
  void send_notices(Client& client);

  /// Sends the rows of the last statement's RETURNING, once it is sure not to run again.
  void send_returned_rows(Client& client);

  Engine& engine;
  Settings settings;
  std::vector<Notice> notices;
  std::unique_ptr<Spool> returned;
  TransactionBlock block;
  Crew crew;
  std::atomic<bool> cancelled = false;
};

/// Runs a statement that was planned with the catalog of `latest`, and returns its command tag. Gives nothing, and does
/// nothing, if it is DDL and the catalog has changed since.
std::optional<std::string> run_statement(SessionState& session, Client& client, const planned::Statement& statement,
                                         std::span<const Value> parameters, const SnapshotPtr& latest);

}  // namespace freshet
