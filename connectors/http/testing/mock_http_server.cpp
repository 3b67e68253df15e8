#include "connectors/http/testing/mock_http_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <sstream>

#include "common/ascii.h"
#include "connectors/http/testing/listener.h"

namespace freshet::testing {
namespace {

bool receive_more(int socket, std::string& input) {
  std::array<char, 16384> bytes;
  const ssize_t count = recv(socket, bytes.data(), bytes.size(), 0);
  if (count > 0) input.append(bytes.data(), count);
  return count > 0;
}

/// `input` holds what was received but not yet used.
std::optional<MockHttpServer::Request> read_request(int socket, std::string& input) {
  size_t blank_line = 0;
  while ((blank_line = input.find("\r\n\r\n")) == std::string::npos) {
    if (!receive_more(socket, input)) return std::nullopt;
  }
  std::istringstream head(input.substr(0, blank_line + 2));
  input.erase(0, blank_line + 4);

  MockHttpServer::Request request;
  std::string line;
  std::getline(head >> request.method >> request.target, line);
  for (std::string name; std::getline(head, name, ':') && std::getline(head, line);) {
    line.pop_back();
    request.headers[lower_case(name)] = line.erase(0, line.find_first_not_of(' '));
  }

  const size_t size = request.headers.contains("content-length") ? std::stoul(request.headers["content-length"]) : 0;
  while (input.size() < size) {
    if (!receive_more(socket, input)) return std::nullopt;
  }
  request.body = input.substr(0, size);
  input.erase(0, size);
  return request;
}

}  // namespace

MockHttpServer::MockHttpServer(Handler handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  port_ = listen_on_loopback(listener_);
  acceptor_ = std::thread([this] { accept_all(); });
}

MockHttpServer::~MockHttpServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  for (Connection& connection : connections_) {
    shutdown(connection.socket, SHUT_RDWR);
    connection.thread.join();
    close(connection.socket);
  }
}

size_t MockHttpServer::connections() const {
  const std::scoped_lock lock(mutex_);
  return connections_.size();
}

void MockHttpServer::accept_all() {
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::scoped_lock lock(mutex_);
    connections_.push_back({client, std::thread([this, client] { serve(client); })});
  }
}

void MockHttpServer::serve(int socket) const {
  std::string input;
  while (const std::optional<Request> request = read_request(socket, input)) {
    const Response response = handler_(*request);
    if (response.status == Response::kHangUp) break;
    std::string output = "HTTP/1.1 " + std::to_string(response.status) + " Mock\r\n";
    for (const auto& [name, value] : response.headers) output += name + ": " + value + "\r\n";
    output += "Content-Length: " + std::to_string(response.body.size()) + "\r\n\r\n" + response.body;
    if (send(socket, output.data(), output.size(), MSG_NOSIGNAL) != std::ssize(output)) break;
  }
  shutdown(socket, SHUT_RDWR);
}

}  // namespace freshet::testing
