#include "server/connection.h"

#include <spdlog/spdlog.h>

#include "common/logging.h"
#include "engine/sessions/interrupts.h"
#include "server/login.h"
#include "server/server.h"

namespace freshet {

using wire::Request;

void Connection::run() {
  std::optional<Admission> admission;
  try {
    if (auto admitted = log_in(server_, socket_, reader_, writer_)) {
      open_session(admission.emplace(std::move(*admitted)));
      serve_requests();
    }
  } catch (...) {
    refuse(interrupted_ ? session_terminated() : current_error());
  }
  // The rollback may be slow, so it happens after the lock is released.
  std::unique_ptr<Session> session;
  const std::scoped_lock lock(session_mutex_);
  session.swap(session_);
}

void Connection::refuse(const Error& reason) {
  // A failed login has been logged already, and its message may hold a password that was typed as a name.
  if (reason.code != sqlstate::kInvalidPassword) {
    const bool routine = reason.code == sqlstate::kConnectionFailure || reason.code == sqlstate::kAdminShutdown;
    logging::write(routine ? logging::Level::Debug : logging::Level::Warning, "closing a connection",
                   {{"connection", key_.id}, {"sqlstate", reason.code}, {"error", reason.message}});
  }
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
  if (abruptly) writer_.lose_patience();
}

void Connection::open_session(Admission& admission) {
  admission.identity.pid = static_cast<int32_t>(key_.id);
  admission.identity.disconnect = [this] { interrupt(true); };
  auto session = server_.gate().open_session(client_, admission);
  {
    const std::scoped_lock lock(session_mutex_);
    session_ = std::move(session);
  }
  for (const auto& [name, value] : session_->take_changed_settings()) writer_.parameter_status(name, value);
  writer_.backend_key(key_);
  send_ready();
}

/// Returns whether `work` succeeded. If not, the client has been told why, with a place in `sql`.
bool Connection::attempt(std::string_view sql, const auto& work) {
  try {
    work();
    return true;
  } catch (...) {
    if (interrupted_) throw session_terminated();
    if (const auto& lost = client_.lost()) throw Error(*lost);
    const Error error = current_error();
    if (error.code.starts_with("XX")) spdlog::error("connection {}: {:?}", key_.id, error.message);
    session_->fail_transaction();
    writer_.error(error, sql);
    return false;
  }
}

void Connection::serve_requests() {
  while (true) {
    const Request request = next_request();
    if (skipping_to_sync_ && request != Request::Sync && request != Request::Terminate) continue;
    switch (request) {
      case Request::Query: {
        const std::string sql(wire::decode_text(reader_.body()));  // A COPY reads on, over the reader's buffer.
        attempt(sql, [&] {
          if (session_->execute(sql) == Session::Progress::NoStatement) writer_.send(wire::Signal::EmptyQuery);
        });
        send_ready();
        break;
      }
      case Request::Parse:
      case Request::Bind:
      case Request::Describe:
      case Request::Execute:
      case Request::Close:
        serve_extended(request);
        if (skipping_to_sync_) writer_.flush();  // The client may be waiting on a Flush, which will now be skipped.
        break;
      case Request::Sync:
        skipping_to_sync_ = false;
        attempt({}, [&] { session_->sync(); });
        send_ready();
        break;
      case Request::Flush:
        writer_.flush();
        break;
      case Request::FunctionCall:
        attempt({}, [] { throw unsupported("the function call protocol", "Call the function in a SELECT."); });
        send_ready();
        break;
      case Request::CopyData:  // These three are the rest of a COPY that has failed.
      case Request::CopyDone:
      case Request::CopyFail:
        break;
      case Request::Password:
        throw wire::protocol_violation("a password message came after the login");
      case Request::Terminate:
        return;
    }
  }
}

Request Connection::next_request() {
  const bool waits = !reader_.has_unread_bytes();
  if (waits && idle_limit_ && !socket_.wait_for_input(std::chrono::steady_clock::now() + idle_limit_->time)) {
    throw Error(idle_limit_->error);
  }
  idle_limit_.reset();
  const Request request = reader_.next();
  if (waits) session_->forget_cancel();
  if (interrupted_) throw session_terminated();
  return request;
}

// A message is decoded outside attempt(), so that a malformed one ends the connection.
void Connection::serve_extended(Request request) {
  const std::string_view body = reader_.body();
  bool succeeded = true;
  if (request == Request::Parse) {
    const wire::Parse parse = wire::decode_parse(body);
    succeeded = attempt(parse.sql, [&] {
      session_->parse(parse.statement, parse.sql, parse.parameter_oids);
      writer_.send(wire::Signal::ParseComplete);
    });
  } else if (request == Request::Bind) {
    wire::Bind bind = wire::decode_bind(body);
    succeeded = attempt({}, [&] {
      session_->bind(bind.portal, bind.statement, bind.parameters, bind.parameter_formats,
                     std::move(bind.result_formats));
      writer_.send(wire::Signal::BindComplete);
    });
  } else if (request == Request::Describe) {
    const wire::Target target = wire::decode_target(body);
    succeeded = attempt({}, [&] { describe(target); });
  } else if (request == Request::Execute) {
    const wire::Execute execution = wire::decode_execute(body);
    succeeded = attempt({}, [&] { execute(execution); });
  } else {
    const wire::Target target = wire::decode_target(body);
    if (target.kind == wire::Target::Kind::Statement) {
      session_->close_statement(target.name);
    } else {
      session_->close_portal(target.name);
    }
    writer_.send(wire::Signal::CloseComplete);
  }
  skipping_to_sync_ = !succeeded;
}

void Connection::describe(wire::Target target) {
  const bool statement = target.kind == wire::Target::Kind::Statement;
  const Session::Description description =
      statement ? session_->describe_statement(target.name) : session_->describe_portal(target.name);
  if (statement) writer_.parameter_description(description.parameters);
  if (description.columns != nullptr) {
    writer_.row_description(*description.columns, description.formats);
  } else {
    writer_.send(wire::Signal::NoData);
  }
}

void Connection::execute(wire::Execute request) {
  // Nothing is owed to the client before its next message, so it is safe to wait for that.
  const auto sync_follows = [this] { return reader_.peek() == Request::Sync; };
  const Session::Progress progress = session_->execute_portal(request.portal, request.max_rows, sync_follows);
  if (progress == Session::Progress::Suspended) writer_.send(wire::Signal::PortalSuspended);
  if (progress == Session::Progress::NoStatement) writer_.send(wire::Signal::EmptyQuery);
}

void Connection::send_ready() {
  for (const auto& [name, value] : session_->take_changed_settings()) writer_.parameter_status(name, value);
  idle_limit_ = session_->become_idle();
  writer_.ready_for_query(static_cast<char>(session_->status()));
}

}  // namespace freshet
