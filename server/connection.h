#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "engine/session.h"
#include "server/wire/wire_client.h"

namespace freshet {

class Server;
struct Admission;

/// One client's connection, from its first byte to its last. run() has a thread to itself; other threads may call the
/// other methods.
class Connection {
 public:
  Connection(Server& server, wire::Socket socket, wire::CancelKey key)
      : server_(server), socket_(std::move(socket)), key_(key) {}

  /// Returns when the client has left or has been told why it must. Nothing of it is then left in the database.
  void run();

  /// Tells the client why it will not be served, in place of run().
  void refuse(const Error& reason);

  void cancel_statement();

  /// Makes run() return soon. With `abruptly`, even if the client does not read what it is sent.
  void interrupt(bool abruptly);

  wire::CancelKey key() const { return key_; }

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
