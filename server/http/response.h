#pragma once

#include <string>

#include "server/http/link.h"
#include "server/http/request.h"

namespace freshet::http {

/// The answer to a request. A route fills in the members, and the connection sends them once the route has let go of
/// its session and seat.
class Response {
 public:
  Response(const Link& link, const Request& request) : keep_alive(request.keep_alive), link_(link), request_(request) {}

  Status status = Status::Ok;
  std::string content_type = "application/json";
  Headers headers;
  std::string body;  ///< As far as it has not been sent.
  bool keep_alive;

  /// For a body of any length: sends what has gathered, if that is a lot. The status and headers are then settled.
  void send_if_large();
  bool has_started() const { return started_; }

  /// Puts the error in the place of whatever there was.
  void refuse(const Refusal& refusal);

  /// Sends the rest.
  void finish();

  /// Says that the route has answered by itself, in another protocol.
  void hand_over();

 private:
  void send(bool last);
  std::string head(bool last);

  const Link& link_;
  const Request& request_;
  bool started_ = false;
  bool chunked_ = false;
  bool handed_over_ = false;
};

}  // namespace freshet::http
