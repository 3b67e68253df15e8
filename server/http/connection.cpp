#include "server/http/connection.h"

#include <spdlog/spdlog.h>

#include "common/logging.h"
#include "server/http/routes.h"

namespace freshet::http {

void Connection::run() {
  const ServerOptions& options = service_.gate.options();
  try {
    Instant deadline = from_now(options.startup_timeout);
    if (options.tls != nullptr && link_.socket.opens_with_tls(deadline)) link_.socket.start_tls(*options.tls, deadline);
    for (; reader_.await(deadline); deadline = from_now(link_.patience)) {
      if (!serve_request(from_now(options.startup_timeout))) return link_.linger(from_now(options.startup_timeout));
    }
  } catch (...) {
    spdlog::debug("closing connection {}: {:?}", link_.id, current_error().message);
  }
}

void Connection::refuse(const Error& reason) {
  logging::warn("closing a connection",
                {{"connection", link_.id}, {"sqlstate", reason.code}, {"error", reason.message}});
  try {
    send_refusal(Refusal(reason));
  } catch (const std::exception& error) {
    spdlog::debug("connection {} was not told: {}", link_.id, error.what());
  }
}

bool Connection::serve_request(Instant head_deadline) {
  Request request;
  try {
    request = reader_.read_head(head_deadline);
  } catch (const Refusal& refusal) {
    send_refusal(refusal);
    return false;
  } catch (const Error& error) {
    send_refusal(Refusal(error));
    return false;
  }
  Response response(link_, request);
  answer(request, response);
  if (link_.is_interrupted() || !reader_.skip_body()) response.keep_alive = false;
  response.finish();
  return response.keep_alive;
}

void Connection::answer(const Request& request, Response& response) {
  Exchange exchange{service_, link_, reader_, request, response};
  try {
    dispatch(exchange);
  } catch (...) {
    if (response.has_started()) throw;  // A body that breaks off is all that can still tell the client.
    response.refuse(exchange.current_refusal());
  }
}

void Connection::send_refusal(const Refusal& refusal) {
  const Request unknown;
  Response response(link_, unknown);
  response.refuse(refusal);
  response.finish();
}

}  // namespace freshet::http
