#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "auth/tls.h"

namespace freshet::wire {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// One end of a connection.
struct Endpoint {
  std::string address;
  uint16_t port = 0;

  /// Such as "127.0.0.1:5480" or "[::1]:5480".
  std::string text() const;
};

/// These go by the text alone, and look up no name but "localhost".
bool is_address(const std::string& text);
bool is_loopback(const std::string& address);

/// A blocking TCP socket, which may come to speak TLS. A peer that is gone is an Error with SQLSTATE 08006.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), tls_(std::move(other.tls_)) {}
  ~Socket();

  /// Port 0 picks a free one. `flag` is what the user chooses the port with.
  static Socket listen(const std::string& address, uint16_t port, std::string_view flag = "--port");

  /// A waiting connection of a listening socket, or none if it has already left. Does not block.
  std::optional<Socket> accept() const;

  /// Runs the handshake. All that is read and written afterwards is encrypted.
  void start_tls(const auth::TlsContext& context, Deadline deadline);

  /// Waits for the first byte, and leaves it unread.
  bool opens_with_tls(Deadline deadline) const;

  bool is_encrypted() const { return tls_ != nullptr; }

  /// Waits for at least one byte.
  size_t read(std::span<char> into, Deadline deadline) const;

  /// Does not wait, so it may give 0.
  size_t read_available(std::span<char> into) const;

  /// False at the deadline.
  bool wait_for_input(std::chrono::steady_clock::time_point deadline) const;

  /// Does not wait.
  bool peer_has_left() const;

  void write(std::string_view bytes, Deadline deadline = std::nullopt) const;

  /// Like write(), but rather than wait while input is waiting too, returns how much it has written. The next write
  /// must start with the rest.
  size_t write_until_input(std::string_view bytes) const;

  /// Tells the peer that no more will come. Reading goes on.
  void end_output() const;

  /// These wake a thread that is blocked on the socket. Any thread may call them.
  void stop_reading() const;
  void stop_writing() const;

  Endpoint local() const;
  Endpoint peer() const;
  int descriptor() const { return descriptor_; }

 private:
  auth::Progress receive(std::span<char> into, int flags) const;
  size_t send_unless(std::string_view bytes, short interruption, Deadline deadline) const;

  int descriptor_;
  std::unique_ptr<auth::TlsStream> tls_;
};

}  // namespace freshet::wire
