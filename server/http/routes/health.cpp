#include "server/http/routes.h"

namespace freshet::http {

// No connection is accepted before recovery is done.
void serve_health(Exchange& exchange) { exchange.response.body = "{\"status\":\"ok\"}\n"; }

}  // namespace freshet::http
