#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <thread>

namespace freshet::testing {

/// A port of 127.0.0.1 that passes connections on to another. It gives a server one address across restarts, and
/// breaks connections as a network does.
class Relay {
 public:
  explicit Relay(uint16_t target);
  Relay(const Relay&) = delete;
  ~Relay();

  uint16_t port() const { return port_; }

  /// For later connections. With 0 they are closed at once.
  void aim(uint16_t target) { target_ = target; }

  /// Breaks those that are open.
  void cut();

 private:
  struct Link;

  void accept_all();

  std::atomic<uint16_t> target_;
  int listener_;
  uint16_t port_ = 0;
  std::mutex mutex_;
  std::list<Link> links_;
  std::thread acceptor_;
};

}  // namespace freshet::testing
