#include "server/http/login.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/ascii.h"

namespace freshet::http {
namespace {

struct Credentials {
  std::string user;
  std::string password;
};

Error forbidden(std::string message) { return {sqlstate::kInvalidAuthorizationSpecification, std::move(message)}; }

/// In either alphabet of base64, and with or without padding, since a subprotocol may hold neither "/" nor "=".
Credentials decode_credentials(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  const std::string pair = auth::from_base64(text).value_or("");
  const size_t colon = pair.find(':');
  if (colon == std::string::npos) throw Error(sqlstate::kInvalidPassword, "the login is not USER:PASSWORD in base64");
  return {pair.substr(0, colon), pair.substr(colon + 1)};
}

/// What follows the name of the scheme, if the request logs in by that one.
std::optional<std::string_view> secret_of(const Request& request, std::string_view scheme) {
  // A script in a browser can set no other header of a WebSocket's request.
  for (const std::string_view offered : request.header_items("sec-websocket-protocol")) {
    if (!offered.starts_with("basic.") && !offered.starts_with("bearer.")) continue;
    return offered.starts_with(scheme) ? std::optional(offered.substr(scheme.size() + 1)) : std::nullopt;
  }
  const auto header = request.header("authorization");
  if (!header) return std::nullopt;
  const std::vector<std::string_view> words = split(*header, ' ');
  const std::string given = words.size() == 2 ? lower_case(words[0]) : "";
  if (given != "basic" && given != "bearer") {
    throw Error(sqlstate::kInvalidPassword, "the Authorization header is not of the scheme Basic or Bearer");
  }
  return given == scheme ? std::optional(words[1]) : std::nullopt;
}

/// Browsers name the page's origin in every POST and every WebSocket's request. Behind a proxy that ends TLS, it is
/// https while the connection is not.
void check_origin(const Request& request, bool encrypted) {
  const auto given = request.header("origin");
  if (!given) return;
  const std::string origin = lower_case(*given);
  const std::string host = lower_case(request.header("host").value_or(""));
  if (origin == "https://" + host || (!encrypted && origin == "http://" + host)) return;
  throw forbidden(fmt::format("a request from a page of \"{}\" is refused", *given))
      .with_hint("Serve the page and Freshet under one origin, through a proxy that passes the Host header on.");
}

/// Another site can make its own name lead to loopback, and is then of the same origin. It cannot do so with an
/// address.
void check_host_is_no_name(const Request& request) {
  const auto given = request.header("host");
  if (!given) return;
  const std::string_view host =
      given->starts_with('[') ? given->substr(1, given->find(']') - 1) : given->substr(0, given->find(':'));
  if (wire::is_address(lower_case(host))) return;
  throw forbidden(fmt::format("the host name \"{}\" is refused while no role has a password", host))
      .with_hint("Use localhost or an IP address in the URL, or set a password.");
}

RolePtr role_by_token(const Service& service, const wire::Socket& socket, std::string_view token) {
  if (const std::optional<Tokens::Holder> holder = service.tokens.find(token)) {
    const auth::Demand demand = service.gate.demand_for(socket.peer(), holder->user);
    if (demand.role != nullptr && demand.verifier && demand.verifier->stored_key == holder->stored_key) {
      return demand.role;
    }
  }
  throw Error(sqlstate::kInvalidPassword, "the token is unknown or has ended")
      .with_hint("Get another from POST /v1/token.");
}

RolePtr role_by_password(Service& service, const wire::Socket& socket, const Request& request) {
  const wire::Endpoint peer = socket.peer();
  const auto encoded = secret_of(request, "basic");
  const Credentials given = encoded ? decode_credentials(*encoded) : Credentials{};
  const auth::Demand demand = service.gate.demand_for(peer, given.user);
  if (!demand.verifier) {
    check_host_is_no_name(request);
  } else if (!encoded) {
    throw Error(sqlstate::kInvalidPassword, "a user name and a password are needed")
        .with_hint("Send them by Basic authentication, as curl -u does.");
  } else if (!service.passwords.meets(demand, given.password)) {
    throw service.gate.failed_login(peer, given.user, demand);
  }
  return demand.role;
}

}  // namespace

void check_channel(const Service& service, const wire::Socket& socket, const Request& request) {
  service.gate.check_encryption(socket, "Use https:// or wss:// on the same port.");
  check_origin(request, socket.is_encrypted());
}

Admission log_in(Service& service, const wire::Socket& socket, const Request& request) {
  check_channel(service, socket, request);
  const auto token = secret_of(request, "bearer");
  const RolePtr role = token ? role_by_token(service, socket, *token) : role_by_password(service, socket, request);
  return service.gate.admit(socket, *role, std::string(kDefaultName));
}

std::string issue_token(Service& service, const wire::Socket& socket, const Request& request) {
  const RolePtr role = role_by_password(service, socket, request);
  if (!role->password) {
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "there are no tokens while no role has a password")
        .with_hint("Requests from loopback need no login until then.");
  }
  return service.tokens.issue(*role);
}

void revoke_token(Service& service, const wire::Socket& socket, const Request& request) {
  check_channel(service, socket, request);
  const auto token = secret_of(request, "bearer");
  if (!token) throw bad_request("the request has no token to end").with_hint("Send it as Authorization: Bearer TOKEN.");
  service.tokens.revoke(*token);
}

}  // namespace freshet::http
