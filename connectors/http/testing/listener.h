#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <system_error>

namespace freshet::testing {

/// Makes a TCP socket listen on a free port of 127.0.0.1, and returns that.
inline uint16_t listen_on_loopback(int socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket, generic, size) != 0 || listen(socket, 64) != 0 || getsockname(socket, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "could not listen");
  }
  return ntohs(address.sin_port);
}

}  // namespace freshet::testing
