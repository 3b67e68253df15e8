// POST /v1/token trades a password for a token, and DELETE /v1/token ends the token that it comes with.

#include <fmt/core.h>

#include "server/http/login.h"
#include "server/http/routes.h"

namespace freshet::http {

void serve_new_token(Exchange& exchange) {
  const std::string token = issue_token(exchange.service, exchange.link.socket, exchange.request);
  exchange.response.body = fmt::format("{{\"token\":\"{}\",\"expires_in\":{}}}\n", token, Tokens::kLifetime.count());
}

void serve_end_of_token(Exchange& exchange) {
  revoke_token(exchange.service, exchange.link.socket, exchange.request);
  exchange.response.body = "{}\n";
}

}  // namespace freshet::http
