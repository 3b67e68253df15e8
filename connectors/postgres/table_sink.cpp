#include "connectors/postgres/table_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <pqxx/connection>
#include <pqxx/except>
#include <pqxx/result>
#include <pqxx/tablewriter>
#include <pqxx/transaction>

#include "connectors/postgres/link.h"
#include "connectors/postgres/sink_plan.h"
#include "formats/copy_encoder.h"

// libpqxx 6.4 has no other way to copy rows whose columns are not known at compile time, or to forbid reconnecting.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

namespace freshet::postgres {
namespace {

constexpr size_t kCopyBytes = size_t{4} << 20;

/// Gives libpqxx a connection that we made, since its own connecting can be neither timed nor interrupted.
class Loan final : public pqxx::connectionpolicy {
 public:
  explicit Loan(const Connection& connection) : connectionpolicy({}), handle_(connection.handle()) {}

  handle do_startconnect(handle /*old*/) override { return handle_; }
  handle do_disconnect(handle /*old*/) noexcept override { return nullptr; }

 private:
  handle handle_;
};

class Borrower final : public pqxx::connection_base {
 public:
  explicit Borrower(Loan& loan) : connection_base(loan) {
    init();
    inhibit_reactivation(true);  // A new session would lack our settings.
  }
  ~Borrower() { close(); }
};

void with_our_errors(const auto& work) {
  try {
    work();
  } catch (const pqxx::insufficient_privilege& error) {  // It lacks its SQLSTATE.
    throw remote_error(sqlstate::kInsufficientPrivilege, error.what());
  } catch (const pqxx::sql_error& error) {
    throw remote_error(error.sqlstate(), error.what());
  } catch (const pqxx::pqxx_exception& error) {
    throw remote_error({}, error.base().what());
  }
}

/// Each transaction locks the sink's row in the progress table, and moves the position there.
class TableSink final : public Sink {
 public:
  TableSink(const SinkSpec& spec, std::stop_token stop)
      : key_(spec.key),
        link_(*spec.relation),
        connection_(link_.running(), Connection::Mode::Sql, std::move(stop)),
        plan_(SinkPlan::make(connection_, spec)),
        loan_(connection_),
        session_(loan_) {
    connection_.end_predecessors();
    if (plan_.stages()) connection_.query(plan_.create_stage);
  }

  // A rollback would wait for a server that may be dead.
  ~TableSink() override {
    if (transaction_) connection_.sever();
  }

  void rehearse() {
    with_our_errors([&] {
      transaction_.emplace(session_);
      enrol();
      note(0);
      has_null_key_ = !key_.empty();
      copy();
      apply();
      transaction_.reset();
    });
  }

  uint64_t recover() override {
    with_our_errors([&] {
      transaction_.emplace(session_);
      enrol();
      position_ = lock_position();
      finish();
    });
    return position_;
  }

  void begin(uint64_t position) override {
    if (position != position_) {
      throw Error(
          sqlstate::kDataCorrupted,
          fmt::format("PostgreSQL has lost changes that it had committed: it has {} of {}", position_, position))
          .with_hint(fmt::format(
              "Create the sink again. To go on without them, run UPDATE {} SET position = {} WHERE sink = '{}' there.",
              plan_.progress_table, position, link_.name));
    }
    with_our_errors([&] {
      transaction_.emplace(session_);
      if (lock_position() != position_) {
        throw Error(sqlstate::kSerializationFailure,
                    fmt::format("another writer has moved the position of this sink in {}", plan_.progress_table));
      }
    });
    staged_ = 0;
    has_null_key_ = false;
  }

  void write(const OutgoingRows& changes) override {
    for (size_t row = 0; row < changes.rows.size; ++row) {
      const ChangeKind kind = changes.kinds[row];
      if (kind == ChangeKind::Before) continue;  // Its After has the same key.
      encoder_.append_row(lines_, changes.rows, row);
      if (plan_.stages()) {
        lines_.pop_back();
        fmt::format_to(std::back_inserter(lines_), "\t{}\t{}\n", ++staged_, kind == ChangeKind::Delete ? -1 : 1);
        has_null_key_ |= std::ranges::any_of(key_, [&](uint32_t i) { return changes.rows.columns[i].nulls[row] != 0; });
      }
      if (lines_.size() >= kCopyBytes) with_our_errors([&] { copy(); });
    }
  }

  void commit(uint64_t position) override {
    with_our_errors([&] {
      copy();
      apply();
      note(position);
      finish();
    });
    position_ = position;
  }

 private:
  void enrol() {
    // Even IF NOT EXISTS needs the right to create, and fails if two sessions do it at once.
    const std::string name = quoted_text(plan_.progress_table);
    if (transaction_->exec1(fmt::format("SELECT to_regclass({})", name))[0].is_null()) {
      transaction_->exec(fmt::format(R"(SELECT pg_advisory_xact_lock(hashtext({}));
                                        CREATE TABLE IF NOT EXISTS {} (sink text PRIMARY KEY, position bigint NOT NULL))",
                                     name, plan_.progress_table));
    }
    transaction_->exec(fmt::format("INSERT INTO {} (sink, position) VALUES ('{}', 0) ON CONFLICT DO NOTHING",
                                   plan_.progress_table, link_.name));
  }

  uint64_t lock_position() {
    const pqxx::result found = transaction_->exec(
        fmt::format("SELECT position FROM {} WHERE sink = '{}' FOR UPDATE", plan_.progress_table, link_.name));
    return found.empty() ? UINT64_MAX : found[0][0].as<uint64_t>();
  }

  void note(uint64_t position) {
    transaction_->exec(
        fmt::format("UPDATE {} SET position = {} WHERE sink = '{}'", plan_.progress_table, position, link_.name));
  }

  void copy() {
    pqxx::tablewriter writer(*transaction_, plan_.copy_table, plan_.copy_columns.begin(), plan_.copy_columns.end());
    if (!lines_.empty()) writer.write_raw_line(lines_);
    writer.complete();
    lines_.clear();
  }

  void apply() {
    if (plan_.stages()) transaction_->exec(plan_.apply);
    if (has_null_key_) transaction_->exec(plan_.apply_null_keys);
  }

  void finish() {
    transaction_->commit();
    transaction_.reset();
  }

  std::vector<uint32_t> key_;
  Link link_;
  Connection connection_;
  SinkPlan plan_;
  Loan loan_;
  Borrower session_;
  std::optional<pqxx::work> transaction_;
  uint64_t position_ = 0;

  CopyEncoder encoder_{CopyFormat()};
  std::string lines_;
  uint64_t staged_ = 0;
  bool has_null_key_ = false;
};

}  // namespace

void check_table_sink(const SinkSpec& spec, std::stop_token stop) { TableSink(spec, std::move(stop)).rehearse(); }

std::unique_ptr<Sink> open_table_sink(const SinkSpec& spec, std::stop_token stop) {
  return std::make_unique<TableSink>(spec, std::move(stop));
}

void forget_table_sink(const Relation& sink) {
  const Link link(sink);
  Connection connection(link.running(), Connection::Mode::Sql, {});
  connection.end_predecessors();
  const std::optional<RemoteTable> table = RemoteTable::find(connection, link.table);
  const auto progress = table ? RemoteTable::find(connection, progress_table_of(*table)) : std::nullopt;
  if (progress) connection.query(fmt::format("DELETE FROM {} WHERE sink = '{}'", progress->name, link.name));
}

}  // namespace freshet::postgres
