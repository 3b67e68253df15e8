#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/raw_client.h"

namespace freshet::testing {

struct HttpAnswer {
  int status = 0;                              ///< 0 if the connection ended before there was one.
  std::map<std::string, std::string> headers;  ///< By their names as they came.
  std::string body;

  /// The status, and the SQLSTATE if there is an error: "200" or "404 42P01".
  std::string outcome() const;
};

/// A request's bytes, with a Host unless `headers` has one. Each of those is a line without its end.
std::string http_head(std::string_view method_and_target, const std::vector<std::string>& headers = {});
std::string http_post(std::string_view target, std::string_view body, std::vector<std::string> headers = {});

/// A client's frame of a WebSocket, with less than 126 bytes.
std::string websocket_frame(uint8_t opcode, std::string_view payload = {});

/// Speaks HTTP and WebSocket byte by byte.
class RawHttp : public RawClient {
 public:
  using RawClient::RawClient;

  /// Throws if the body breaks off.
  HttpAnswer answer(bool has_body = true) const;
  HttpAnswer ask(std::string_view request) const;

  HttpAnswer upgrade(std::string_view target, std::vector<std::string> headers = {}) const;

  /// The next frame: a message's text, "ping", "pong PAYLOAD", "close CODE", or "$" at the end of the connection.
  std::string frame() const;

 private:
  std::string line() const;
  std::string exactly(size_t count) const;
};

}  // namespace freshet::testing
