// GET / and GET /console/* give the console's files. They hold no data, so they need no login.

#include <fmt/core.h>

#include <algorithm>

#include "server/console/files.h"
#include "server/http/login.h"
#include "server/http/routes.h"

namespace freshet::http {
namespace {

/// With no Trusted Types policy allowed, a browser lets no script turn a string into markup.
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const char* content_type_of(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/javascript; charset=utf-8";
}

}  // namespace

void serve_console(Exchange& exchange) {
  check_channel(exchange.service, exchange.link.socket, exchange.request);
  const std::string_view path = exchange.tail.empty() ? "index.html" : exchange.tail;
  const std::span<const console::File> files = console::files();
  const auto file = std::ranges::find(files, path, &console::File::path);
  if (file == files.end()) {
    throw Refusal(Status::NotFound, {sqlstate::kUndefinedObject, fmt::format("the console has no file \"{}\"", path)});
  }
  Response& response = exchange.response;
  response.content_type = content_type_of(path);
  response.headers = {{"Content-Security-Policy", kContentSecurityPolicy},
                      {"X-Frame-Options", "DENY"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Referrer-Policy", "same-origin"}};
  response.body = file->content;
}

}  // namespace freshet::http
