#include "server/http/routes.h"

#include <fmt/format.h>

#include "server/http/login.h"

namespace freshet::http {
namespace {

struct Route {
  std::string_view method;  ///< GET serves HEAD too.
  std::string_view path;    ///< A star at the end stands for any text but none.
  void (*serve)(Exchange& exchange);
  uint64_t max_body_bytes = 0;
  bool needs_login = true;
};

constexpr Route kRoutes[] = {
    {.method = "GET", .path = "/", .serve = serve_console, .needs_login = false},
    {.method = "GET", .path = "/console/*", .serve = serve_console, .needs_login = false},
    {"POST", "/v1/token", serve_new_token},
    {.method = "DELETE", .path = "/v1/token", .serve = serve_end_of_token, .needs_login = false},
    {"POST", "/v1/streams/*", serve_ingest, uint64_t{4} << 30},
    {"POST", "/v1/sql", serve_sql, uint64_t{16} << 20},
    {"GET", "/v1/subscribe/*", serve_subscription},
    {"GET", "/metrics", serve_metrics},
    {.method = "GET", .path = "/healthz", .serve = serve_health, .needs_login = false},
};

bool matches(const Route& route, std::string_view path) {
  if (!route.path.ends_with('*')) return path == route.path;
  return path.size() >= route.path.size() && path.starts_with(route.path.substr(0, route.path.size() - 1));
}

Refusal no_such_path(std::string_view path) {
  std::vector<std::string> known;
  for (const Route& route : kRoutes) known.push_back(fmt::format("{} {}", route.method, route.path));
  return {Status::NotFound, Error(sqlstate::kUndefinedObject, fmt::format("there is nothing at \"{}\"", path))
                                .with_hint(fmt::format("The routes are {}.", fmt::join(known, ", ")))};
}

const Route& find_route(const Request& request) {
  std::vector<std::string_view> allowed;
  for (const Route& route : kRoutes) {
    if (!matches(route, request.path)) continue;
    if (request.method == route.method || (request.method == "HEAD" && route.method == "GET")) return route;
    allowed.push_back(route.method);
  }
  if (allowed.empty()) throw no_such_path(request.path);
  const std::string methods = fmt::format("{}", fmt::join(allowed, ", "));
  throw Refusal(Status::MethodNotAllowed,
                unsupported(fmt::format("{} on {}", request.method, request.path), fmt::format("Use {}.", methods)),
                {{"Allow", methods}});
}

}  // namespace

void dispatch(Exchange& exchange) {
  const Request& request = exchange.request;
  if (!request.header("host") && request.is_http_1_1) throw bad_request("the request has no Host header");
  const Route& route = find_route(request);
  if (route.path.ends_with('*')) exchange.tail = std::string_view(request.path).substr(route.path.size() - 1);
  if (route.needs_login) exchange.admission.emplace(log_in(exchange.service, exchange.link.socket, request));
  exchange.body.accept(route.max_body_bytes);
  route.serve(exchange);
}

}  // namespace freshet::http
