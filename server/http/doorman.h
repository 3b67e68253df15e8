#pragma once

#include <thread>

#include "server/gate/gate.h"

namespace freshet::http {

/// While the database recovers, answers every request on the HTTP port with 503. It needs no login, since it tells
/// nothing else. Connections that it has not accepted by its end wait for the server.
class Doorman {
 public:
  /// Both outlive it.
  Doorman(const wire::Socket& listener, const ServerOptions& options);
  ~Doorman();

 private:
  class Caller;

  void watch();

  const wire::Socket& listener_;
  const ServerOptions& options_;
  int woken_;  // An eventfd.
  std::thread thread_;
};

}  // namespace freshet::http
