#include "tests/support/relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "connectors/http/testing/listener.h"

namespace freshet::testing {
namespace {

sockaddr_in loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

void pass_on(int from, int to) {
  const int on = 1;
  setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::array<char, 4096> bytes;
  ssize_t count = 0;
  while ((count = recv(from, bytes.data(), bytes.size(), 0)) > 0) {
    if (send(to, bytes.data(), count, MSG_NOSIGNAL) != count) break;
  }
  shutdown(to, SHUT_RDWR);
}

}  // namespace

struct Relay::Link {
  Link(int client, int server) : sockets{client, server}, up(pass_on, client, server), down(pass_on, server, client) {}
  ~Link() {
    for (const int socket : sockets) shutdown(socket, SHUT_RDWR);
    up.join();
    down.join();
    for (const int socket : sockets) close(socket);
  }

  std::array<int, 2> sockets;
  std::thread up;
  std::thread down;
};

Relay::Relay(uint16_t target) : target_(target), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  port_ = listen_on_loopback(listener_);
  acceptor_ = std::thread([this] { accept_all(); });
}

Relay::~Relay() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

void Relay::cut() {
  const std::scoped_lock lock(mutex_);
  links_.clear();
}

void Relay::accept_all() {
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::scoped_lock lock(mutex_);
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = loopback(target_);
    if (address.sin_port != 0 && connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
      links_.emplace_back(client, server);
    } else {
      close(server);
      close(client);
    }
  }
}

}  // namespace freshet::testing
