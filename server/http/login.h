#pragma once

#include "server/http/request.h"
#include "server/http/service.h"

namespace freshet::http {

/// Lets one request in, or throws what its client is to be told. It also keeps out the pages of other sites, on whose
/// behalf a browser would use its place on loopback or a password that it remembers.
Admission log_in(Service& service, const wire::Socket& socket, const Request& request);

}  // namespace freshet::http
