#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace freshet::wire {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// Goes by the text alone, and looks up no name.
bool is_loopback(const std::string& address);

/// A blocking TCP socket. A peer that is gone is an Error with SQLSTATE 08006.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket();

  /// Port 0 picks a free one. Refuses an address that is not on loopback.
  static Socket listen(const std::string& address, uint16_t port);

  /// A waiting connection of a listening socket, or none if it has already left. Does not block.
  std::optional<Socket> accept() const;

  /// Waits for at least one byte.
  size_t read(std::span<char> into, Deadline deadline) const;
  void write(std::string_view bytes) const;

  /// These wake a thread that is blocked on the socket. Any thread may call them.
  void stop_reading() const;
  void stop_writing() const;

  /// Such as "127.0.0.1:5480" or "[::1]:5480".
  std::string local_address() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace freshet::wire
