#include "server/http/login.h"

#include <fmt/core.h>

#include <algorithm>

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

std::optional<Credentials> credentials_of(const Request& request) {
  // A script in a browser can set no other header of a WebSocket's request.
  constexpr std::string_view kSubprotocol = "basic.";
  for (const std::string_view offered : request.header_items("sec-websocket-protocol")) {
    if (offered.starts_with(kSubprotocol)) return decode_credentials(offered.substr(kSubprotocol.size()));
  }
  const auto header = request.header("authorization");
  if (!header) return std::nullopt;
  const std::vector<std::string_view> words = split(*header, ' ');
  if (words.size() != 2 || in_lower_case(words[0]) != "basic") {
    throw Error(sqlstate::kInvalidPassword, "the Authorization header is not of the scheme Basic");
  }
  return decode_credentials(words[1]);
}

/// Browsers name the page's origin in every POST and every WebSocket's request. Behind a proxy that ends TLS, it is
/// https while the connection is not.
void check_origin(const Request& request, bool encrypted) {
  const auto given = request.header("origin");
  if (!given) return;
  const std::string origin = in_lower_case(*given);
  const std::string host = in_lower_case(request.header("host").value_or(""));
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
  if (wire::is_address(in_lower_case(host))) return;
  throw forbidden(fmt::format("the host name \"{}\" is refused while no role has a password", host))
      .with_hint("Use localhost or an IP address in the URL, or set a password.");
}

}  // namespace

Admission log_in(Service& service, const wire::Socket& socket, const Request& request) {
  Gate& gate = service.gate;
  gate.check_encryption(socket, "Use https:// or wss:// on the same port.");
  check_origin(request, socket.is_encrypted());
  const wire::Endpoint peer = socket.peer();
  const std::optional<Credentials> given = credentials_of(request);
  const auth::Demand demand = gate.demand_for(peer, given ? given->user : "");
  if (!demand.verifier) {
    check_host_is_no_name(request);
  } else if (!given) {
    throw Error(sqlstate::kInvalidPassword, "a user name and a password are needed")
        .with_hint("Send them by Basic authentication, as curl -u does.");
  } else if (!service.passwords.meets(demand, given->password)) {
    throw gate.failed_login(peer, given->user, demand);
  }
  return gate.admit(socket, *demand.role, std::string(kDefaultName));
}

}  // namespace freshet::http
