#include "server/http/routes.h"

namespace freshet::http {

// Until recovery is done, a Doorman answers instead. A server that refuses writes still serves reads, and to restart it
// would not empty a full disk, so only a probe that asks for writes is failed. The cause is not for everyone.
void serve_health(Exchange& exchange) {
  Response& response = exchange.response;
  if (exchange.service.gate.database().takes_writes()) {
    response.body = "{\"status\":\"ok\"}\n";
    return;
  }
  response.body = "{\"status\":\"read-only\"}\n";
  for (const auto& [name, value] : exchange.request.parameters()) {
    if (name == "writable") response.status = Status::ServiceUnavailable;
  }
}

}  // namespace freshet::http
