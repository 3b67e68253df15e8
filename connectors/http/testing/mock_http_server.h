#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace freshet::testing {

/// Answers HTTP/1.1 on a port of 127.0.0.1, with a thread for each connection.
class MockHttpServer {
 public:
  struct Request {
    std::string method;
    std::string target;                          ///< The path and the query, as they were sent.
    std::map<std::string, std::string> headers;  ///< Names are in lower case.
    std::string body;
  };

  struct Response {
    static constexpr int kHangUp = 0;  ///< As the status: closes the connection with no answer.

    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
  };

  /// Is called for several connections at once. The server's destructor waits for it to return.
  using Handler = std::function<Response(const Request&)>;

  explicit MockHttpServer(Handler handler);
  MockHttpServer(const MockHttpServer&) = delete;
  ~MockHttpServer();

  uint16_t port() const { return port_; }
  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

  /// How many it has accepted so far.
  size_t connections() const;

 private:
  struct Connection {
    int socket;
    std::thread thread;
  };

  void accept_all();
  void serve(int socket) const;

  Handler handler_;
  int listener_;
  uint16_t port_ = 0;
  mutable std::mutex mutex_;
  std::list<Connection> connections_;
  std::thread acceptor_;
};

}  // namespace freshet::testing
