#include "server/wire/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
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

std::optional<Address> parse_address(const std::string& text, uint16_t port) {
  Address address{};
  if (in_addr v4{}; inet_pton(AF_INET, text == "localhost" ? "127.0.0.1" : text.c_str(), &v4) == 1) {
    address.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = v4};
  } else if (in6_addr v6{}; inet_pton(AF_INET6, text.c_str(), &v6) == 1) {
    address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = v6};
  } else {
    return std::nullopt;
  }
  return address;
}

/// Has no address if the connection is gone.
Endpoint endpoint_of(int descriptor, int (*get_name)(int, sockaddr*, socklen_t*)) {
  Address address{};
  socklen_t size = sizeof address;
  if (get_name(descriptor, &address.any, &size) != 0) return {};
  char text[INET6_ADDRSTRLEN];
  if (address.any.sa_family == AF_INET6) {
    return {inet_ntop(AF_INET6, &address.v6.sin6_addr, text, sizeof text), ntohs(address.v6.sin6_port)};
  }
  return {inet_ntop(AF_INET, &address.v4.sin_addr, text, sizeof text), ntohs(address.v4.sin_port)};
}

/// The events that have come, or none at the deadline.
short wait_for(int descriptor, short events, Deadline deadline) {
  using namespace std::chrono;
  pollfd wanted{.fd = descriptor, .events = events};
  while (true) {
    const int64_t left =
        deadline ? std::clamp<int64_t>(ceil<milliseconds>(*deadline - steady_clock::now()).count(), 0, INT_MAX) : -1;
    if (poll(&wanted, 1, static_cast<int>(left)) > 0) return wanted.revents;
    if (left == 0) return 0;
  }
}

short wait_or_fail(int descriptor, short events, Deadline deadline) {
  if (const short come = wait_for(descriptor, events, deadline)) return come;
  throw Error(sqlstate::kConnectionFailure, "timed out waiting for the client");
}

}  // namespace

std::string Endpoint::text() const {
  return address.find(':') == std::string::npos ? fmt::format("{}:{}", address, port)
                                                : fmt::format("[{}]:{}", address, port);
}

bool is_address(const std::string& text) { return parse_address(text, 0).has_value(); }

bool is_loopback(const std::string& address) {
  const std::optional<Address> parsed = parse_address(address, 0);
  if (!parsed) return false;
  if (parsed->any.sa_family == AF_INET) return ntohl(parsed->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  const in6_addr& v6 = parsed->v6.sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
}

Socket::~Socket() {
  if (tls_) tls_->close();
  if (descriptor_ >= 0) close(descriptor_);
}

Socket Socket::listen(const std::string& address, uint16_t port, std::string_view flag) {
  const Address local = parse_address(address, port).value();
  Socket socket(::socket(local.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket.descriptor_ >= 0) {
    enable(socket.descriptor_, SOL_SOCKET, SO_REUSEADDR);
    if (bind(socket.descriptor_, &local.any, sizeof local) == 0 && ::listen(socket.descriptor_, SOMAXCONN) == 0) {
      return socket;
    }
  }
  throw Error(sqlstate::kIoError, fmt::format("could not listen on {} port {}: {}", address, port, last_error()))
      .with_hint(fmt::format("Choose another port with {}.", flag));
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

void Socket::start_tls(const auth::TlsContext& context, Deadline deadline) {
  fcntl(descriptor_, F_SETFL, fcntl(descriptor_, F_GETFL) | O_NONBLOCK);
  tls_ = std::make_unique<auth::TlsStream>(context, descriptor_);
  while (const short awaited = tls_->shake_hands().awaited) {
    try {
      wait_or_fail(descriptor_, awaited, deadline);
    } catch (const Error&) {
      tls_.reset();  // Or the farewell would take the handshake up again, with no deadline.
      stop_writing();
      throw;
    }
  }
}

bool Socket::opens_with_tls(Deadline deadline) const {
  constexpr char kHandshakeRecord = 22;
  wait_or_fail(descriptor_, POLLIN, deadline);
  char first = 0;
  return recv(descriptor_, &first, 1, MSG_PEEK | MSG_DONTWAIT) == 1 && first == kHandshakeRecord;
}

auth::Progress Socket::receive(std::span<char> into, int flags) const {
  if (tls_) return tls_->read(into);
  const ssize_t count = recv(descriptor_, into.data(), into.size(), flags);
  if (count > 0) return {.bytes = static_cast<size_t>(count)};
  if (count == 0) throw Error(sqlstate::kConnectionFailure, "unexpected EOF on client connection");
  if (errno == EINTR || errno == EAGAIN) return {.awaited = POLLIN};
  throw Error(sqlstate::kConnectionFailure, "could not receive from client: " + last_error());
}

size_t Socket::read(std::span<char> into, Deadline deadline) const {
  while (true) {
    const auth::Progress progress = receive(into, deadline ? MSG_DONTWAIT : 0);
    if (progress.awaited == 0) return progress.bytes;
    wait_or_fail(descriptor_, progress.awaited, deadline);
  }
}

size_t Socket::read_available(std::span<char> into) const { return receive(into, MSG_DONTWAIT).bytes; }

bool Socket::wait_for_input(std::chrono::steady_clock::time_point deadline) const {
  return (tls_ && tls_->has_input()) || wait_for(descriptor_, POLLIN, deadline) != 0;
}

bool Socket::peer_has_left() const { return wait_for(descriptor_, POLLRDHUP, std::chrono::steady_clock::now()) != 0; }

void Socket::write(std::string_view bytes, Deadline deadline) const { send_unless(bytes, 0, deadline); }

size_t Socket::write_until_input(std::string_view bytes) const { return send_unless(bytes, POLLIN, std::nullopt); }

size_t Socket::send_unless(std::string_view bytes, short interruption, Deadline deadline) const {
  const auto send_some = [&](std::string_view rest) -> auth::Progress {
    if (tls_) return tls_->write(rest);
    const ssize_t count = send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) return {.bytes = static_cast<size_t>(count)};
    if (errno == EINTR || errno == EAGAIN) return {.awaited = POLLOUT};
    throw Error(sqlstate::kConnectionFailure, "could not send to client: " + last_error());
  };
  size_t sent = 0;
  while (sent < bytes.size()) {
    const auth::Progress progress = send_some(bytes.substr(sent));
    sent += progress.bytes;
    if (progress.awaited == 0) continue;
    const short events = wait_or_fail(descriptor_, static_cast<short>(progress.awaited | interruption), deadline);
    if (events == interruption && events != progress.awaited) break;
  }
  return sent;
}

void Socket::end_output() const {
  if (tls_) tls_->close();
  stop_writing();
}

void Socket::stop_reading() const { shutdown(descriptor_, SHUT_RD); }

void Socket::stop_writing() const { shutdown(descriptor_, SHUT_WR); }

Endpoint Socket::local() const { return endpoint_of(descriptor_, getsockname); }

Endpoint Socket::peer() const { return endpoint_of(descriptor_, getpeername); }

}  // namespace freshet::wire
