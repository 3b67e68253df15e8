#include "engine/statements/transaction_block.h"

#include "engine/portals/portals.h"

namespace freshet {
namespace {

Error outside_block(std::string_view command) {
  return {sqlstate::kNoActiveSqlTransaction, std::string(command) + " can only be used in transaction blocks"};
}

}  // namespace

using Control = planned::TransactionControl;

Transaction& TransactionBlock::current() {
  if (!transaction_) {
    settings_before_ = settings_;
    transaction_.emplace(engine_);
    transaction_->isolation = settings_.effects().isolation;
    transaction_->read_only = settings_.effects().read_only;
  }
  return *transaction_;
}

std::string TransactionBlock::control(const Control& control) {
  using enum Control::Action;
  const bool failed = status_ == TransactionStatus::Failed;
  if (failed && control.action != Commit && control.action != Rollback && control.action != RollbackTo) {
    throw transaction_is_aborted();
  }
  switch (control.action) {
    case Begin:
      if (std::exchange(status_, TransactionStatus::Open) == TransactionStatus::Open) {
        notices_.push_back(
            {Notice::Severity::Warning, sqlstate::kActiveSqlTransaction, "there is already a transaction in progress"});
      }
      set_mode(control);
      break;
    case SetMode:
      if (!in_block()) warn_if_idle("SET TRANSACTION can only be used in transaction blocks");
      set_mode(control);
      break;
    case SetSessionMode:
      set_session_mode(control);
      break;
    case Commit:
    case Rollback:
      warn_if_idle("there is no transaction in progress");
      if (failed || control.action == Rollback) {
        roll_back();
        return "ROLLBACK";
      }
      commit();
      break;
    case Savepoint:
      require_explicit_block("SAVEPOINT");
      savepoints_.push_back({control.savepoint, current().mark(), settings_, ddl_.size(), portals_.mark()});
      break;
    case Release:
      savepoints_.erase(find_savepoint(control.savepoint, "RELEASE SAVEPOINT"), savepoints_.end());
      break;
    case RollbackTo:
      savepoints_.erase(find_savepoint(control.savepoint, "ROLLBACK TO SAVEPOINT") + 1, savepoints_.end());
      current().roll_back_to(savepoints_.back().writes);
      settings_ = savepoints_.back().settings;
      portals_.close_since(savepoints_.back().portals);
      warn_of_ddl(savepoints_.back().ddl_count);
      status_ = TransactionStatus::Open;
      break;
  }
  return control.tag;
}

void TransactionBlock::set_mode(const Control& control) {
  Transaction& transaction = current();
  if (control.isolation) {
    if (transaction.has_read() && control.isolation != transaction.isolation) {
      throw Error(sqlstate::kActiveSqlTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query");
    }
    transaction.isolation = *control.isolation;
  }
  transaction.read_only = control.read_only.value_or(transaction.read_only);
}

void TransactionBlock::set_session_mode(const Control& control) {
  if (control.isolation) {
    settings_.set("default_transaction_isolation", isolation_name(*control.isolation), Settings::Scope::Session);
  }
  if (control.read_only) {
    settings_.set("default_transaction_read_only", *control.read_only ? "on" : "off", Settings::Scope::Session);
  }
}

void TransactionBlock::commit(std::unique_lock<std::mutex> right_of_way) {
  if (!transaction_) return end();
  const bool synchronous = settings_.effects().synchronous_commit;
  std::optional<Coordinator::Receipt> receipt;
  try {
    if (!right_of_way && transaction_->writes_tables()) const std::scoped_lock passing(engine_.right_of_way);
    receipt = transaction_->commit(synchronous && !right_of_way);
  } catch (...) {
    roll_back();
    throw;
  }
  right_of_way = {};
  end();
  if (receipt) std::ranges::move(receipt->notices, std::back_inserter(notices_));
  if (receipt && synchronous) engine_.coordinator.log().wait_until_durable(receipt->position);
}

void TransactionBlock::fail() {
  if (status_ == TransactionStatus::Idle) {
    roll_back();
  } else {
    status_ = TransactionStatus::Failed;
  }
}

void TransactionBlock::roll_back() {
  if (settings_before_) settings_ = *settings_before_;
  portals_.close_uncommitted();
  warn_of_ddl(0);
  end();
}

void TransactionBlock::warn_of_ddl(size_t undone_from) {
  if (ddl_.size() <= undone_from) return;
  std::string message = "the rollback does not undo ";
  for (size_t i = undone_from; i < ddl_.size(); ++i) message += (i > undone_from ? "; " : "") + ddl_[i];
  notices_.push_back({Notice::Severity::Warning, sqlstate::kWarning, message, "CREATE and DROP take effect at once."});
  ddl_.resize(undone_from);
}

void TransactionBlock::end() {
  status_ = TransactionStatus::Idle;
  several_statements_ = false;
  portals_.end_transaction();
  transaction_.reset();
  settings_before_.reset();
  savepoints_.clear();
  ddl_.clear();
  settings_.end_transaction();
}

void TransactionBlock::warn_if_idle(std::string message) {
  if (status_ != TransactionStatus::Idle) return;
  notices_.push_back({Notice::Severity::Warning, sqlstate::kNoActiveSqlTransaction, std::move(message)});
}

std::vector<TransactionBlock::Savepoint>::iterator TransactionBlock::find_savepoint(const std::string& name,
                                                                                    std::string_view command) {
  require_explicit_block(command);
  for (auto savepoint = savepoints_.end(); savepoint != savepoints_.begin();) {
    if ((--savepoint)->name == name) return savepoint;
  }
  throw Error(sqlstate::kInvalidSavepointSpecification, "savepoint \"" + name + "\" does not exist");
}

void TransactionBlock::require_block(std::string_view command) const {
  if (!in_block()) throw outside_block(command);
}

void TransactionBlock::require_explicit_block(std::string_view command) const {
  if (status_ == TransactionStatus::Idle) throw outside_block(command);
}

Error transaction_is_aborted() {
  return {sqlstate::kInFailedSqlTransaction,
          "current transaction is aborted, commands ignored until end of transaction block"};
}

}  // namespace freshet
