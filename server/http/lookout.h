#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "server/wire/socket.h"

namespace freshet::http {

/// One thread that watches the sockets of all connections whose own threads are busy in the engine.
class Lookout {
 public:
  enum class Event : uint8_t { Departure, InputOrDeparture };

  /// While this exists, the lookout's thread calls `alarm` each time that the event comes, and at once if it has.
  class Watch {
   public:
    Watch(Lookout& lookout, const wire::Socket& socket, Event event, std::function<void()> alarm);
    Watch(const Watch&) = delete;
    ~Watch();

   private:
    Lookout& lookout_;
    const int descriptor_;
    uint64_t id_ = 0;
  };

  Lookout();
  ~Lookout();

 private:
  void run();

  const int epoll_;
  const int stop_;
  std::mutex mutex_;
  uint64_t last_id_ = 0;  // A descriptor may be another client's by the time that its event is handled.
  std::map<uint64_t, std::function<void()>> alarms_;
  std::thread thread_;
};

}  // namespace freshet::http
