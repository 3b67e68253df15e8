#pragma once

#include <memory>
#include <string_view>

#include "server/http/exchange.h"

namespace freshet::http {

/// The server's end of a WebSocket on which only the server has something to say. It never waits for input, so the
/// thread that produces the messages can serve it.
class WebSocket {
 public:
  enum class Ending : uint16_t { GoingAway = 1001, Refused = 1008, ServerError = 1011 };

  /// Answers the request for an upgrade. If it throws a Refusal, nothing has been sent.
  explicit WebSocket(Exchange& exchange);
  ~WebSocket();

  /// A text message, which may be held back until one of the other two calls.
  void send(std::string_view text);

  /// Sends what has gathered, answers pings, and pings a client that has been silent. Throws 08006 if the client has
  /// closed the WebSocket, broken its rules or stopped answering.
  void keep_in_touch();

  /// Does nothing if it is closed already. The same goes for send().
  void close(Ending ending, std::string_view reason);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet::http
