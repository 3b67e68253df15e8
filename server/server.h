#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "engine/database.h"
#include "server/wire/socket.h"
#include "server/wire/startup.h"

namespace freshet {

struct ServerOptions {
  size_t max_connections = 200;
  std::chrono::seconds startup_timeout{10};
};

/// Gives each connection a thread, and knows them all, so that it can cancel their statements and end them.
class Server {
 public:
  Server(Database& database, ServerOptions options);

  /// Ends every connection and waits for it.
  ~Server();

  /// Accepts connections until the descriptor `stop` is readable.
  void run(const wire::Socket& listener, int stop);

  /// One of the max_connections places. A connection takes it at login, so a cancel request needs none.
  class Seat {
   public:
    /// Throws 53300 if none is free.
    explicit Seat(Server& server);
    Seat(const Seat&) = delete;
    ~Seat() { --server_.seats_taken_; }

   private:
    Server& server_;
  };

  void cancel(wire::CancelKey key);
  Database& database() const { return database_; }
  const ServerOptions& options() const { return options_; }

 private:
  struct Thread;

  void admit(wire::Socket socket);
  void retire(uint32_t id);

  Database& database_;
  const ServerOptions options_;
  std::atomic<size_t> seats_taken_ = 0;
  std::random_device secrets_;
  uint32_t last_id_ = 0;

  std::mutex mutex_;
  std::condition_variable retired_;
  std::map<uint32_t, std::unique_ptr<Thread>> running_;
  std::unique_ptr<Thread> last_retired_;  ///< A thread cannot join itself, so each joins the one that ended before it.
};

}  // namespace freshet
