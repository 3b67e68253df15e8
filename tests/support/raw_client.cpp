#include "tests/support/raw_client.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace freshet::testing {

std::string int32(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string terminated(std::string_view text) { return std::string(text) + '\0'; }

std::string packet(std::string_view body) { return int32(body.size() + 4).append(body); }

std::string message(char type, std::string_view body) { return type + packet(body); }

std::string login_packet(std::string_view more_parameters, uint32_t version) {
  return packet(int32(version) + terminated("user") + terminated("freshet") + terminated(more_parameters));
}

RawClient::RawClient(uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 60};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), "could not connect");
  }
}

RawClient::~RawClient() { close(socket_); }

void RawClient::log_in() {
  send(login_packet());
  if (const std::string answer = read_until('Z'); !answer.ends_with('Z')) throw std::runtime_error("login: " + answer);
}

bool RawClient::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string RawClient::read(size_t count) const {
  std::string bytes(count, '\0');
  size_t filled = 0;
  while (filled < count) {
    const ssize_t got = recv(socket_, bytes.data() + filled, count - filled, 0);
    if (got < 0 && errno == EAGAIN) throw std::runtime_error("the server neither answered nor closed the connection");
    if (got <= 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string RawClient::read_until(char last) {
  std::string types;
  while (true) {
    const std::string header = read(5);
    if (header.size() < 5) return types + '$';
    uint32_t length = 0;
    std::memcpy(&length, &header[1], sizeof length);
    const char type = header[0];
    bodies_[type] = read(ntohl(length) - sizeof length);
    types += type;
    if (type == 'E') types += '[' + error_field('C') + ']';
    if (type == last) return types;
  }
}

std::string RawClient::query(std::string_view sql) {
  send(message('Q', terminated(sql)));
  return read_until('Z');
}

std::string RawClient::error_field(char tag) const {
  for (const char* field = body('E').c_str(); *field != '\0'; field += std::strlen(field) + 1) {
    if (*field == tag) return field + 1;
  }
  return "";
}

}  // namespace freshet::testing
