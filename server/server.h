#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "engine/database.h"
#include "server/seats.h"
#include "server/wire/socket.h"
#include "server/wire/startup.h"

namespace freshet {

struct ServerOptions {
  size_t max_connections = 1000;
  std::chrono::seconds startup_timeout{10};
  std::shared_ptr<const auth::TlsContext> tls;  ///< Null if the server has no certificate.
  bool tls_required = false;
};

/// Gives each connection a thread, and knows them all, so that it can cancel their statements and end them.
class Server {
 public:
  Server(Database& database, ServerOptions options);

  /// Ends every connection and waits for it.
  ~Server();

  /// Accepts connections until the descriptor `stop` is readable.
  void run(const wire::Socket& listener, int stop);

  void cancel(wire::CancelKey key);
  Database& database() const { return database_; }
  Seats& seats() { return seats_; }
  const ServerOptions& options() const { return options_; }

 private:
  struct Thread;

  void admit(wire::Socket socket);
  void retire(uint32_t id);

  Database& database_;
  const ServerOptions options_;
  Seats seats_{options_.max_connections};
  std::random_device secrets_;
  uint32_t last_id_ = 0;

  std::mutex mutex_;
  std::condition_variable retired_;
  std::map<uint32_t, std::unique_ptr<Thread>> running_;
  std::unique_ptr<Thread> last_retired_;  ///< A thread cannot join itself, so each joins the one that ended before it.
};

}  // namespace freshet
