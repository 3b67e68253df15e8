#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "server/gate/gate.h"
#include "server/http/service.h"
#include "server/wire/startup.h"

namespace freshet {

struct Listeners {
  wire::Socket postgres;
  std::optional<wire::Socket> http;
};

/// Gives each connection a thread, and knows them all, so that it can cancel their statements and end them.
class Server {
 public:
  Server(Database& database, ServerOptions options);

  /// Ends every connection and waits for it.
  ~Server();

  /// Accepts connections until the descriptor `stop` is readable.
  void run(const Listeners& listeners, int stop);

  void cancel(wire::CancelKey key);
  Gate& gate() { return gate_; }

 private:
  enum class Protocol : uint8_t { Postgres, Http };
  struct Thread;

  void accept(const wire::Socket& listener, Protocol protocol);
  void admit(wire::Socket socket, Protocol protocol);
  void retire(uint32_t id);

  Gate gate_;
  http::Service http_{gate_};
  std::random_device secrets_;
  uint32_t last_id_ = 0;

  std::mutex mutex_;
  std::condition_variable retired_;
  std::map<uint32_t, std::unique_ptr<Thread>> running_;
  std::map<Protocol, size_t> threads_of_;  ///< Counted apart, so that idle HTTP clients never keep psql out.
  std::unique_ptr<Thread> last_retired_;   ///< A thread cannot join itself, so each joins the one that ended before it.
};

}  // namespace freshet
