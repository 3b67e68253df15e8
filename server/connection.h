#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "engine/session.h"
#include "server/wire/reader.h"
#include "server/wire/writer.h"

namespace freshet {

class Server;

/// One client's conversation, from its first byte to its last. run() has a thread to itself; other threads may call
/// the other methods.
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
  std::optional<wire::Login> await_login();
  void open_session(const wire::Login& login);
  void serve_requests();
  void run_query(std::string_view sql);
  void refuse_request(std::string_view what);
  void send_ready();
  void throw_if_interrupted() const;

  Server& server_;
  const wire::Socket socket_;
  const wire::CancelKey key_;
  wire::Reader reader_{socket_};
  wire::Writer writer_{socket_};
  std::atomic<bool> interrupted_ = false;

  std::mutex session_mutex_;  ///< Held to set session_, and by other threads to use it.
  std::unique_ptr<Session> session_;
};

}  // namespace freshet
