#include "connectors/postgres/connection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <system_error>
#include <utility>

#include "connectors/connector.h"
#include "connectors/postgres/dsn.h"

namespace freshet::postgres {
namespace {

using namespace std::chrono_literals;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr int kLeastVersion = 14;

// Whatever the role or database has set. The join leaves out those that the server's version lacks.
// The walsender may wait for us while we commit, and row security must refuse us rather than hide rows.
constexpr std::string_view kSettings = R"(
  SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES
    ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
    ('bytea_output', 'hex'), ('array_nulls', 'on'), ('row_security', 'off'), ('jit', 'off'),
    ('default_transaction_isolation', 'read committed'),
    ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
    ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
    ('idle_session_timeout', '0'), ('wal_sender_timeout', '0'), ('tcp_keepalives_idle', '60'), ('lock_timeout', '{}')
  ) AS wanted(name, value) USING (name))";

/// Waits a tenth of a second at most.
bool is_ready(int socket, short events, Instant deadline) {
  const auto wait = std::clamp(std::chrono::ceil<std::chrono::milliseconds>(deadline - from_now()), 0ms, 100ms);
  pollfd wanted{.fd = socket, .events = events};
  return poll(&wanted, 1, static_cast<int>(wait.count())) > 0;
}

Error no_answer(sqlstate::Code code) {
  return {code, fmt::format("PostgreSQL did not answer within {} seconds", Connector::kConnectTimeout.count())};
}

Error error_of(const PGresult* result) {
  const auto field = [&](int name, const char* otherwise = "") {
    const char* text = PQresultErrorField(result, name);
    return std::string(text != nullptr ? text : otherwise);
  };
  return remote_error(field(PG_DIAG_SQLSTATE), field(PG_DIAG_MESSAGE_PRIMARY, PQresultErrorMessage(result)))
      .with_detail(field(PG_DIAG_MESSAGE_DETAIL))
      .with_hint(field(PG_DIAG_MESSAGE_HINT));
}

Rows rows_of(const PGresult* result) {
  Rows rows(PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column) rows[row].emplace_back(PQgetvalue(result, row, column));
  }
  return rows;
}

std::string enclosed(std::string_view text, char quote, std::string_view doubled) {
  std::string out(1, quote);
  for (const char c : text) out.append(doubled.find(c) == std::string_view::npos ? 1 : 2, c);
  return out + quote;
}

}  // namespace

Connection::Socket::~Socket() {
  if (descriptor >= 0) close(descriptor);
}

Connection::Connection(const Address& address, Mode mode, std::stop_token stop)
    : handle_(nullptr, PQfinish), message_(nullptr, PQfreemem) {
  connect(address, mode, stop);
  socket_.descriptor = fcntl(PQsocket(handle()), F_DUPFD_CLOEXEC, 0);
  if (socket_.descriptor < 0)
    throw std::system_error(errno, std::generic_category(), "could not connect to PostgreSQL");
  on_stop_.emplace(std::move(stop), [this] { sever(); });

  if (const int version = PQserverVersion(handle()) / 10'000; version < kLeastVersion) {
    throw unsupported(fmt::format("PostgreSQL {}", version), fmt::format("Use version {} or later.", kLeastVersion));
  }
  // Making a slot waits for the locks of all running transactions.
  query(fmt::format(kSettings, mode == Mode::Replication ? "0" : "5s"));
}

void Connection::connect(const Address& address, Mode mode, const std::stop_token& stop) {
  check_dsn(address.dsn);
  // The dsn overrides what stands before it, and not what follows.
  const std::pair<const char*, const char*> options[] = {{"keepalives_idle", "10"},
                                                         {"keepalives_interval", "5"},
                                                         {"tcp_user_timeout", "60000"},
                                                         {"dbname", address.dsn.c_str()},
                                                         {"application_name", address.application.c_str()},
                                                         {"client_encoding", "UTF8"},
                                                         {"replication", mode == Mode::Replication ? "database" : "0"},
                                                         {nullptr, nullptr}};
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : options) {
    names.push_back(name);
    values.push_back(value);
  }
  handle_.reset(PQconnectStartParams(names.data(), values.data(), /*expand_dbname=*/1));
  if (!handle_) throw std::bad_alloc();
  PQsetNoticeProcessor(handle(), [](void*, const char*) {}, nullptr);

  const Instant deadline = from_now(Connector::kConnectTimeout);
  for (PostgresPollingStatusType step = PGRES_POLLING_WRITING; step != PGRES_POLLING_OK;) {
    if (step == PGRES_POLLING_FAILED || PQstatus(handle()) == CONNECTION_BAD) {
      throw remote_error(sqlstate::kSqlclientUnableToEstablishSqlconnection, PQerrorMessage(handle()));
    }
    if (stop.stop_requested()) throw Error(sqlstate::kQueryCanceled, "connecting to PostgreSQL was canceled");
    if (from_now() > deadline) throw no_answer(sqlstate::kSqlclientUnableToEstablishSqlconnection);
    if (is_ready(PQsocket(handle()), step == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
      step = PQconnectPoll(handle());
    }
  }
}

Rows Connection::query(const std::string& sql) {
  send(sql);
  return await();
}

void Connection::send(const std::string& sql) {
  if (PQsendQuery(handle(), sql.c_str()) != 1) fail();
}

Rows Connection::await() {
  std::optional<Rows> rows = receive(from_now(Connector::kConnectTimeout));
  if (!rows) throw no_answer(sqlstate::kConnectionFailure);
  return std::move(*rows);
}

std::optional<Rows> Connection::receive(Instant deadline) {
  while (!copying_) {
    while (PQisBusy(handle()) != 0) {
      if (!read_more(deadline)) return std::nullopt;
    }
    const Result result(PQgetResult(handle()), PQclear);
    if (!result) break;
    const ExecStatusType status = PQresultStatus(result.get());
    copying_ = status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH;
    if (!error_ && (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE)) error_ = error_of(result.get());
    rows_ = rows_of(result.get());
  }
  if (error_) fail();
  return std::exchange(rows_, {});
}

std::optional<std::string_view> Connection::read_copy(Instant deadline) {
  char* data = nullptr;
  int size = 0;
  while ((size = PQgetCopyData(handle(), &data, /*async=*/1)) == 0) {
    if (!read_more(deadline)) return std::nullopt;
  }
  message_.reset(data);
  if (size > 0) return std::string_view(data, size);
  if (size != -1) fail();
  copying_ = false;
  await();
  return std::nullopt;
}

void Connection::write_copy(std::string_view message) {
  if (PQputCopyData(handle(), message.data(), static_cast<int>(message.size())) != 1 || PQflush(handle()) != 0) fail();
}

/// False if the deadline has passed with nothing to read. It reads even so, since TLS may hold bytes that poll()
/// misses.
bool Connection::read_more(Instant deadline) {
  const bool readable = is_ready(socket_.descriptor, POLLIN, deadline);
  if (PQconsumeInput(handle()) != 1) fail();
  return readable || from_now() < deadline;
}

void Connection::fail() {
  throw std::exchange(error_, std::nullopt).value_or(remote_error({}, PQerrorMessage(handle())));
}

void Connection::end_predecessors() {
  query(R"(SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
           WHERE application_name = current_setting('application_name') AND usename = session_user
             AND pid <> pg_backend_pid())");
}

void Connection::sever() const { shutdown(socket_.descriptor, SHUT_RDWR); }

std::string quoted_name(std::string_view name) { return enclosed(name, '"', "\""); }

std::string quoted_text(std::string_view text) { return "E" + enclosed(text, '\'', "'\\"); }

Error remote_error(std::string_view code, std::string_view report) {
  std::string message = "PostgreSQL: ";
  for (const char c : report) {
    if (std::isspace(static_cast<unsigned char>(c)) == 0) {
      message += c;
    } else if (message.back() != ' ') {
      message += ' ';
    }
  }
  if (message.back() == ' ') message.pop_back();
  return {code.empty() ? sqlstate::kConnectionFailure : code, std::move(message)};
}

}  // namespace freshet::postgres
