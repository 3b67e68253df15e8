#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/sessions/registry.h"
#include "engine/statements/transaction_block.h"
#include "executor/crew.h"
#include "planner/session_facts.h"

namespace freshet {

class PreparedStatements;

/// What lasts from one statement of a session to the next.
class SessionState {
 public:
  SessionState(Engine& engine, Client& client, Identity who);
  ~SessionState();

  /// The session whose statement this thread is running, for SQL functions. Null on other threads, such as those that
  /// maintain views.
  static SessionState* current();

  /// Makes a session the current one for the length of a scope.
  class Current {
   public:
    explicit Current(SessionState& session);
    Current(const Current&) = delete;
    ~Current();

   private:
    SessionState* outer_;
  };

  /// The role whose privileges count.
  RoleId role() const { return settings.effects().role; }

  /// The users, the zone and the search path, by a catalog or by the latest. The pointer changes only if they do.
  const std::shared_ptr<const SessionFacts>& facts(const Catalog& catalog);
  const std::shared_ptr<const SessionFacts>& facts();

  /// SHOW and current_setting(). Throws 42704.
  Settings::Item setting(std::string_view name);
  std::vector<Settings::Item> all_settings();

  /// SET, RESET and set_config(), with the checks that need more than the value.
  void set(std::string_view name, std::optional<std::string_view> value, Settings::Scope scope);

  /// Sends the notices that have gathered, as far as the client wants them.
  void send_notices();

  Engine& engine;
  Client& client;
  const Identity identity;
  Interrupts interrupts{client};
  SessionRegistry::Entry activity{engine.sessions, identity, interrupts};
  Settings settings{identity.role};
  std::vector<Notice> notices;
  bool has_right_of_way = false;  ///< The statement at hand holds the engine's, and so must not wait.
  Crew crew;
  const std::unique_ptr<PreparedStatements> prepared;
  const std::unique_ptr<Portals> portals;
  TransactionBlock block{engine, settings, *portals, notices};

 private:
  Settings::Item as_shown(Settings::Item item);
  void set_transaction_mode(std::string_view name, std::optional<std::string_view> value);

  std::shared_ptr<const SessionFacts> facts_;
  std::pair<uint64_t, uint64_t> facts_versions_;  // Of the settings and the catalog.
};

}  // namespace freshet
