#include "server/server.h"

#include <poll.h>
#include <pthread.h>
#include <spdlog/spdlog.h>

#include <thread>

#include "server/connection.h"
#include "server/http/connection.h"

namespace freshet {
namespace {

using namespace std::chrono_literals;

// Parsing and planning recurse, up to the limit on nesting. Untouched pages cost nothing.
constexpr size_t kStackBytes = size_t{64} << 20;

// Threads of one protocol beyond max_connections, for clients that have not logged in.
constexpr size_t kSpareThreads = 256;

// How long a stopping server waits for a client to take its last messages.
constexpr auto kFarewell = 2s;

}  // namespace

// std::thread cannot choose its stack's size.
struct Server::Thread {
  Thread(Server& server, wire::Socket socket, Protocol protocol, wire::CancelKey key)
      : server(server), protocol(protocol), key(key) {
    if (protocol == Protocol::Http) {
      connection = std::make_unique<http::Connection>(server.http_, std::move(socket), static_cast<int32_t>(key.id));
    } else {
      connection = std::make_unique<Connection>(server, std::move(socket), key);
    }
  }

  ~Thread() {
    if (started) pthread_join(handle, nullptr);
  }

  bool start() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    started = pthread_create(&handle, &attributes, run, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }

  static void* run(void* argument) {
    auto& self = *static_cast<Thread*>(argument);
    pthread_setname_np(pthread_self(), "connection");
    self.connection->run();
    self.server.retire(self.key.id);
    return nullptr;
  }

  Server& server;
  const Protocol protocol;
  const wire::CancelKey key;
  std::unique_ptr<Conversation> connection;  // Present while the thread is in running_.
  pthread_t handle{};
  bool started = false;
};

Server::Server(Database& database, ServerOptions options) : gate_(database, std::move(options)) {}

Server::~Server() {
  const auto deadline = std::chrono::steady_clock::now() + kFarewell;
  std::unique_lock lock(mutex_);
  // Again and again, since a statement may start just after it was cancelled.
  do {
    const bool abruptly = std::chrono::steady_clock::now() > deadline;
    for (const auto& [id, thread] : running_) thread->connection->interrupt(abruptly);
  } while (!retired_.wait_for(lock, 50ms, [&] { return running_.empty(); }));
}

void Server::run(const Listeners& listeners, int stop) {
  pollfd events[] = {{.fd = stop, .events = POLLIN},
                     {.fd = listeners.postgres.descriptor(), .events = POLLIN},
                     {.fd = listeners.http ? listeners.http->descriptor() : -1, .events = POLLIN}};
  while (poll(events, std::size(events), -1) < 0 || events[0].revents == 0) {
    if (events[1].revents != 0) accept(listeners.postgres, Protocol::Postgres);
    if (events[2].revents != 0) accept(*listeners.http, Protocol::Http);
  }
}

void Server::accept(const wire::Socket& listener, Protocol protocol) {
  try {
    if (auto socket = listener.accept()) admit(std::move(*socket), protocol);
  } catch (const std::exception& error) {
    // Out of descriptors or memory. The client stays queued, so trying again at once would spin.
    spdlog::error("{}", error.what());
    std::this_thread::sleep_for(200ms);
  }
}

void Server::admit(wire::Socket socket, Protocol protocol) {
  const std::scoped_lock lock(mutex_);
  do {
    last_id_ = last_id_ % INT32_MAX + 1;
  } while (running_.contains(last_id_));
  auto fresh = std::make_unique<Thread>(*this, std::move(socket), protocol, wire::CancelKey{last_id_, secrets_()});
  Thread& thread = *running_.emplace(last_id_, std::move(fresh)).first->second;
  size_t& threads = threads_of_[protocol];
  if (threads < gate_.options().max_connections + kSpareThreads && thread.start()) {
    ++threads;
  } else {
    thread.connection->refuse(too_many_connections());
    running_.erase(last_id_);
  }
}

void Server::retire(uint32_t id) {
  std::unique_ptr<Thread> earlier;  // Joined after the lock is released.
  const std::scoped_lock lock(mutex_);
  earlier = std::exchange(last_retired_, std::move(running_.extract(id).mapped()));
  last_retired_->connection.reset();
  --threads_of_[last_retired_->protocol];
  retired_.notify_all();
}

void Server::cancel(wire::CancelKey key) {
  const std::scoped_lock lock(mutex_);
  const auto found = running_.find(key.id);
  if (found != running_.end() && found->second->key == key) found->second->connection->cancel_statement();
}

}  // namespace freshet
