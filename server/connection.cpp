#include "server/connection.h"

#include <spdlog/spdlog.h>

#include "server/server.h"
#include "server/wire/wire_client.h"

namespace freshet {
namespace {

Error shutting_down() { return {sqlstate::kAdminShutdown, "terminating connection due to administrator command"}; }

}  // namespace

void Connection::run() {
  std::optional<Server::Seat> seat;
  try {
    if (const auto login = await_login()) {
      seat.emplace(server_);
      open_session(*login);
      serve_requests();
    }
  } catch (...) {
    refuse(interrupted_ ? shutting_down() : current_error());
  }
  // The rollback may be slow, so it happens after the lock is released.
  std::unique_ptr<Session> session;
  const std::scoped_lock lock(session_mutex_);
  session.swap(session_);
}

void Connection::refuse(const Error& reason) {
  const bool routine = reason.code == sqlstate::kConnectionFailure || reason.code == sqlstate::kAdminShutdown;
  spdlog::log(routine ? spdlog::level::debug : spdlog::level::warn, "closing connection {}: {:?}", key_.id,
              reason.message);
  try {
    writer_.fatal(reason);
    writer_.flush();
  } catch (const std::exception& error) {
    spdlog::debug("connection {} was not told: {}", key_.id, error.what());
  }
}

void Connection::cancel_statement() {
  const std::scoped_lock lock(session_mutex_);
  if (session_) session_->cancel();
}

void Connection::interrupt(bool abruptly) {
  interrupted_ = true;
  cancel_statement();
  socket_.stop_reading();
  if (abruptly) socket_.stop_writing();
}

std::optional<wire::Login> Connection::await_login() {
  constexpr int kMaxEncryptionRequests = 2;  // One for GSSAPI and one for SSL.
  const auto deadline = std::chrono::steady_clock::now() + server_.options().startup_timeout;
  for (int declined = 0;; ++declined) {
    wire::Startup startup = wire::parse_startup(reader_.startup_packet(deadline));
    if (auto* login = std::get_if<wire::Login>(&startup)) return std::move(*login);
    if (const auto* key = std::get_if<wire::CancelKey>(&startup)) {
      server_.cancel(*key);
      return std::nullopt;
    }
    if (declined == kMaxEncryptionRequests) throw wire::protocol_violation("too many requests for encryption");
    writer_.decline_encryption();
  }
}

void Connection::open_session(const wire::Login& login) {
  if (login.newer_version || !login.extensions.empty()) writer_.negotiate_version(login.extensions);
  writer_.authentication_ok();
  auto session = std::make_unique<Session>(server_.database(), login.user);
  for (const auto& [name, value] : login.settings) session->set_default(name, value);
  {
    const std::scoped_lock lock(session_mutex_);
    session_ = std::move(session);
  }
  writer_.backend_key(key_);
  send_ready();
}

void Connection::serve_requests() {
  using wire::Request;
  bool skipping_to_sync = false;
  while (true) {
    const Request request = reader_.next();
    throw_if_interrupted();
    if (skipping_to_sync && request != Request::Sync && request != Request::Terminate) continue;
    switch (request) {
      case Request::Query:
        run_query(reader_.string_body());
        send_ready();
        break;
      case Request::Parse:
      case Request::Bind:
      case Request::Describe:
      case Request::Execute:
      case Request::Close:
        refuse_request("the extended query protocol");
        skipping_to_sync = true;
        break;
      case Request::FunctionCall:
        refuse_request("the function call protocol");
        send_ready();
        break;
      case Request::Sync:
        skipping_to_sync = false;
        send_ready();
        break;
      case Request::Flush:     // Nothing is held back between requests.
      case Request::CopyData:  // These three are the rest of a COPY that has failed.
      case Request::CopyDone:
      case Request::CopyFail:
        break;
      case Request::Terminate:
        return;
    }
  }
}

void Connection::run_query(std::string_view text) {
  const std::string sql(text);  // A COPY reads on, over the reader's buffer.
  wire::WireClient client(reader_, writer_);
  try {
    session_->execute(sql, client);
    if (!client.completed_any()) writer_.empty_query();
  } catch (...) {
    throw_if_interrupted();
    if (const auto& lost = client.lost()) throw Error(*lost);
    const Error error = current_error();
    if (error.code.starts_with("XX")) spdlog::error("connection {}: {:?}", key_.id, error.message);
    writer_.error(error, sql);
  }
}

void Connection::refuse_request(std::string_view what) {
  session_->fail_transaction();
  writer_.error(unsupported(what, "Use the simple query protocol, as psql and psycopg2 do."));
  writer_.flush();
}

void Connection::send_ready() {
  for (const auto& [name, value] : session_->take_changed_settings()) writer_.parameter_status(name, value);
  writer_.ready_for_query(static_cast<char>(session_->status()));
}

void Connection::throw_if_interrupted() const {
  if (interrupted_) throw shutting_down();
}

}  // namespace freshet
