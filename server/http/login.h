#pragma once

#include "server/http/request.h"
#include "server/http/service.h"

namespace freshet::http {

/// Throws if TLS is required and not in use, or if the request is from a page of another site, on whose behalf a
/// browser would use its place on loopback or a password that it remembers.
void check_channel(const Service& service, const wire::Socket& socket, const Request& request);

/// Checks the channel and lets one request in, or throws what its client is to be told.
Admission log_in(Service& service, const wire::Socket& socket, const Request& request);

/// Throws unless the request has a password. A token gives no other, or a stolen one would never expire.
std::string issue_token(Service& service, const wire::Socket& socket, const Request& request);

/// Ends the token that the request has. It takes no seat, so it works on a full server.
void revoke_token(Service& service, const wire::Socket& socket, const Request& request);

}  // namespace freshet::http
