#include "server/http/response.h"

#include <fmt/chrono.h>

#include "server/http/json.h"

namespace freshet::http {

void Response::send_if_large() {
  if (body.size() >= Link::kPieceBytes) send(false);
}

void Response::refuse(const Refusal& refusal) {
  status = refusal.status;
  headers = refusal.headers;
  content_type = "application/json";
  body = R"({"error":)";
  append_error(body, refusal);
  body += "}\n";
}

void Response::finish() {
  if (!handed_over_) send(true);
}

void Response::hand_over() {
  started_ = handed_over_ = true;
  keep_alive = false;
}

void Response::send(bool last) {
  std::string bytes = std::exchange(started_, true) ? "" : head(last);
  if (request_.method != "HEAD") {
    if (!chunked_) {
      bytes += body;
    } else {
      if (!body.empty()) bytes.append(fmt::format("{:x}\r\n", body.size())).append(body).append("\r\n");
      if (last) bytes += "0\r\n\r\n";
    }
  }
  body.clear();
  link_.write(bytes);
}

std::string Response::head(bool last) {
  std::string text = fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {:%a, %d %b %Y %H:%M:%S} GMT\r\nContent-Type: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
      static_cast<int>(status), reason_phrase(status), fmt::gmtime(std::time(nullptr)), content_type);
  for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
  if (last) {
    text += fmt::format("Content-Length: {}\r\n", body.size());
  } else if (request_.is_http_1_1) {
    chunked_ = true;
    text += "Transfer-Encoding: chunked\r\n";
  } else {
    keep_alive = false;  // The end of the connection is that of the body.
  }
  if (!keep_alive) return text + "Connection: close\r\n\r\n";
  return text + fmt::format("Connection: keep-alive\r\nKeep-Alive: timeout={}\r\n\r\n", link_.patience.count());
}

}  // namespace freshet::http
