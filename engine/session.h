#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/client.h"
#include "engine/database.h"

namespace freshet {

enum class TransactionStatus : char { Idle = 'I', Open = 'T', Failed = 'E' };

/// One client's conversation with the database. One thread at a time uses it, with at least 8 MB of stack.
/// Destroying it rolls back what it has not committed.
class Session {
 public:
  Session(Database& database, std::string user);
  ~Session();

  /// Runs the statements of `sql`, as one transaction unless they say otherwise. Throws an Error at the first that
  /// fails, and is then ready for more.
  void execute(std::string_view sql, Client& client);

  /// Marks the open transaction as failed, for an error that arose outside execute().
  void fail_transaction();

  /// Makes the running statement, if there is one, fail soon with 57014. Any thread may call it.
  void cancel();

  TransactionStatus status() const;

  /// Sets a parameter of the startup packet, to which RESET returns. Throws.
  void set_default(std::string_view name, std::string_view value);

  /// The settings that the protocol reports and that have changed since the last call; at first, all of them.
  std::vector<std::pair<std::string, std::string>> take_changed_settings();

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

}  // namespace freshet
