#include "server/http/routes.h"

namespace freshet::http {

void serve_metrics(Exchange& exchange) {
  RouteClient client;
  const RequestSession session(exchange, client);
  exchange.response.body = session->metrics();
  exchange.response.content_type = "text/plain; version=0.0.4; charset=utf-8";
}

}  // namespace freshet::http
