#include "server/wire/socket.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/error.h"

namespace freshet::wire {
namespace {

union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

std::string last_error() { return std::generic_category().message(errno); }

void enable(int descriptor, int level, int option) {
  const int on = 1;
  setsockopt(descriptor, level, option, &on, sizeof on);
}

std::optional<Address> loopback_address(const std::string& text, uint16_t port) {
  Address address{};
  bool loopback = false;
  if (in_addr v4{}; inet_pton(AF_INET, text == "localhost" ? "127.0.0.1" : text.c_str(), &v4) == 1) {
    address.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = v4};
    loopback = ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  } else if (in6_addr v6{}; inet_pton(AF_INET6, text.c_str(), &v6) == 1) {
    address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = v6};
    loopback = IN6_IS_ADDR_LOOPBACK(&v6);
  }
  return loopback ? std::optional(address) : std::nullopt;
}

void wait_for_input(int descriptor, std::chrono::steady_clock::time_point deadline) {
  using namespace std::chrono;
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  while (true) {
    const auto left = ceil<milliseconds>(deadline - steady_clock::now()).count();
    if (left <= 0) throw Error(sqlstate::kConnectionFailure, "timed out waiting for the client");
    if (poll(&wanted, 1, static_cast<int>(left)) > 0) return;
  }
}

}  // namespace

bool is_loopback(const std::string& address) { return loopback_address(address, 0).has_value(); }

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

Socket Socket::listen(const std::string& address, uint16_t port) {
  if (!is_loopback(address)) {
    throw unsupported(fmt::format("listening on \"{}\"", address),
                      "Freshet has no logins, so it listens on loopback only: 127.0.0.1, ::1 or localhost.");
  }
  const Address local = *loopback_address(address, port);
  Socket socket(::socket(local.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket.descriptor_ >= 0) {
    enable(socket.descriptor_, SOL_SOCKET, SO_REUSEADDR);
    if (bind(socket.descriptor_, &local.any, sizeof local) == 0 && ::listen(socket.descriptor_, SOMAXCONN) == 0) {
      return socket;
    }
  }
  throw Error(sqlstate::kIoError, fmt::format("could not listen on {} port {}: {}", address, port, last_error()))
      .with_hint("Choose another port with --port.");
}

std::optional<Socket> Socket::accept() const {
  const int accepted = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0) {
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return std::nullopt;
    throw Error(sqlstate::kIoError, "could not accept a connection: " + last_error());
  }
  enable(accepted, IPPROTO_TCP, TCP_NODELAY);
  enable(accepted, SOL_SOCKET, SO_KEEPALIVE);
  return Socket(accepted);
}

size_t Socket::read(std::span<char> into, Deadline deadline) const {
  while (true) {
    if (deadline) wait_for_input(descriptor_, *deadline);
    const ssize_t count = recv(descriptor_, into.data(), into.size(), 0);
    if (count > 0) return static_cast<size_t>(count);
    if (count == 0) throw Error(sqlstate::kConnectionFailure, "unexpected EOF on client connection");
    if (errno != EINTR) throw Error(sqlstate::kConnectionFailure, "could not receive from client: " + last_error());
  }
}

void Socket::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno != EINTR) {
      throw Error(sqlstate::kConnectionFailure, "could not send to client: " + last_error());
    }
  }
}

void Socket::stop_reading() const { shutdown(descriptor_, SHUT_RD); }

void Socket::stop_writing() const { shutdown(descriptor_, SHUT_WR); }

std::string Socket::local_address() const {
  Address address{};
  socklen_t size = sizeof address;
  getsockname(descriptor_, &address.any, &size);
  char text[INET6_ADDRSTRLEN];
  if (address.any.sa_family == AF_INET6) {
    return fmt::format("[{}]:{}", inet_ntop(AF_INET6, &address.v6.sin6_addr, text, sizeof text),
                       ntohs(address.v6.sin6_port));
  }
  return fmt::format("{}:{}", inet_ntop(AF_INET, &address.v4.sin_addr, text, sizeof text), ntohs(address.v4.sin_port));
}

}  // namespace freshet::wire
