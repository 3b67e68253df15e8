#pragma once

#include "engine/session.h"
#include "engine/statements/settings.h"
#include "engine/statements/transaction.h"

namespace freshet {

class Portals;

/// A session's transaction, with PostgreSQL's rules for BEGIN, COMMIT, ROLLBACK, savepoints and failure. Outside BEGIN,
/// the statements of one message, or between two Syncs, form an implicit transaction.
class TransactionBlock {
 public:
  /// Notices for the client are added to `notices`.
  TransactionBlock(Engine& engine, Settings& settings, Portals& portals, std::vector<Notice>& notices)
      : engine_(engine), settings_(settings), portals_(portals), notices_(notices) {}

  TransactionStatus status() const { return status_; }

  /// Whether any statement has run since the last transaction ended.
  bool has_begun() const { return transaction_.has_value(); }

  /// Says that the transaction spans the several statements of a message, which counts as a block until it ends.
  void note_several_statements() { several_statements_ = true; }
  bool in_block() const { return status_ != TransactionStatus::Idle || several_statements_; }

  /// Throws 25P01 outside a block.
  void require_block(std::string_view command) const;

  /// The open transaction; an implicit one if there was none.
  Transaction& current();

  /// Returns the command tag.
  std::string control(const planned::TransactionControl& control);

  /// DDL takes effect at once, so a rollback has to say that it stays.
  void note_ddl(std::string description) { ddl_.push_back(std::move(description)); }

  /// Ends the transaction, whether or not the commit succeeds. `right_of_way` is the engine's, if the caller holds it;
  /// it is released before the wait for the disk.
  void commit(std::unique_lock<std::mutex> right_of_way = {});

  /// After an error: ends an implicit transaction, and marks an explicit one as failed.
  void fail();

 private:
  struct Savepoint {
    std::string name;
    Transaction::Marks writes;
    Settings settings;
    size_t ddl_count = 0;
    uint64_t portals = 0;
  };

  void set_mode(const planned::TransactionControl& control);
  void set_session_mode(const planned::TransactionControl& control);
  void roll_back();
  void warn_of_ddl(size_t undone_from);
  void end();
  void warn_if_idle(std::string message);
  std::vector<Savepoint>::iterator find_savepoint(const std::string& name, std::string_view command);
  void require_explicit_block(std::string_view command) const;

  Engine& engine_;
  Settings& settings_;
  Portals& portals_;
  std::vector<Notice>& notices_;
  TransactionStatus status_ = TransactionStatus::Idle;
  bool several_statements_ = false;
  std::optional<Transaction> transaction_;
  std::optional<Settings> settings_before_;
  std::vector<Savepoint> savepoints_;
  std::vector<std::string> ddl_;
};

/// The 25P02 for any statement in a failed transaction.
Error transaction_is_aborted();

}  // namespace freshet
