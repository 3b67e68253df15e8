#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/client.h"
#include "engine/database.h"
#include "engine/sessions/identity.h"

namespace freshet {

class SessionState;
struct IngestAnswer;
struct IngestRequest;

enum class TransactionStatus : char { Idle = 'I', Open = 'T', Failed = 'E' };

/// One client's conversation with the database, in the terms of PostgreSQL's protocol. One thread uses it, with at
/// least 8 MB of stack. Destroying it rolls back what it has not committed.
///
/// A request that throws an Error has failed the transaction, and the session is then ready for more.
class Session {
 public:
  /// Of a prepared statement or a portal.
  struct Description {
    std::vector<TypeId> parameters;
    std::shared_ptr<const ResultColumns> columns;  ///< Null if it returns no rows.
    Formats formats;
  };

  enum class Progress : uint8_t { Completed, Suspended, NoStatement };

  /// How long the client may now stay silent, and what it is told if it does.
  struct IdleLimit {
    std::chrono::milliseconds time;
    Error error;
  };

  Session(Database& database, Client& client, Identity identity = {});
  ~Session();

  /// Runs the statements of `sql`, as one transaction unless they say otherwise, up to the first that fails.
  Progress execute(std::string_view sql);

  /// The extended protocol. Empty names are those of the unnamed statement and portal. An OID of 0 leaves a
  /// parameter's type to inference.
  void parse(std::string_view statement, std::string_view sql, std::span<const uint32_t> parameter_oids);
  void bind(std::string_view portal, std::string_view statement,
            std::span<const std::optional<std::string_view>> values, const Formats& value_formats,
            Formats result_formats);
  Description describe_statement(std::string_view statement);
  Description describe_portal(std::string_view portal);
  void close_statement(std::string_view statement);
  void close_portal(std::string_view portal);

  /// `sync_follows` says whether the next request is sync(). A write that is then the whole transaction commits at
  /// once, so that it can run again if it loses a conflict.
  Progress execute_portal(std::string_view portal, std::optional<uint64_t> max_rows,
                          const std::function<bool()>& sync_follows);

  /// Commits an implicit transaction.
  void sync();

  /// Adds the client's COPY data to a relation, as a transaction of its own, and at most once for each key.
  IngestAnswer ingest(const IngestRequest& request);

  /// What the role may see of the server's figures, in Prometheus's text format.
  std::string metrics();

  /// Marks the open transaction as failed, for an error that arose outside the session.
  void fail_transaction();

  /// Makes the running statement, or else the next, fail soon with 57014. Any thread may call it.
  void cancel();

  /// Makes a statement that waits get in touch with its client now. Any thread may call it.
  void wake();

  /// For a cancel that came while the session waited for its client.
  void forget_cancel();

  /// Says that the session waits for its client's next query.
  std::optional<IdleLimit> become_idle();

  TransactionStatus status() const;

  /// Sets a parameter of the startup packet, to which RESET returns. Throws.
  void set_default(std::string_view name, std::string_view value);

  /// Sets a parameter that tells of the server, and that clients cannot change.
  void set_fixed(std::string_view name, std::string value);

  /// The settings that the protocol reports and that have changed since the last call; at first, all of them.
  std::vector<std::pair<std::string, std::string>> take_changed_settings();

 private:
  std::unique_ptr<SessionState> state_;
  std::vector<std::pair<std::string, std::string>> reported_;
  uint64_t reported_version_ = 0;
};

}  // namespace freshet
