#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "engine/session.h"
#include "server/gate/conversation.h"
#include "server/wire/wire_client.h"

namespace freshet {

class Server;
struct Admission;

/// A conversation in PostgreSQL's protocol.
class Connection final : public Conversation {
 public:
  Connection(Server& server, wire::Socket socket, wire::CancelKey key)
      : server_(server), socket_(std::move(socket)), key_(key) {}

  void run() override;
  void refuse(const Error& reason) override;
  void cancel_statement() override;
  void interrupt(bool abruptly) override;

 private:
  void open_session(Admission& admission);
  void serve_requests();
  wire::Request next_request();
  void serve_extended(wire::Request request);
  void describe(wire::Target target);
  void execute(wire::Execute request);
  bool attempt(std::string_view sql, const auto& work);
  void send_ready();

  Server& server_;
  wire::Socket socket_;
  const wire::CancelKey key_;
  wire::Reader reader_{socket_};
  wire::Writer writer_{socket_, reader_};
  wire::WireClient client_{socket_, reader_, writer_};
  std::atomic<bool> interrupted_ = false;
  bool skipping_to_sync_ = false;
  std::optional<Session::IdleLimit> idle_limit_;  ///< From a ReadyForQuery to the next request.

  std::mutex session_mutex_;  ///< Held to set session_, and by other threads to use it.
  std::unique_ptr<Session> session_;
};

}  // namespace freshet
