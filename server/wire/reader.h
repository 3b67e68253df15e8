#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "common/error.h"
#include "server/wire/socket.h"

namespace freshet::wire {

/// The messages that a client sends after the startup packet, by their first byte.
enum class Request : char {
  Bind = 'B',
  Close = 'C',
  CopyData = 'd',
  CopyDone = 'c',
  CopyFail = 'f',
  Describe = 'D',
  Execute = 'E',
  Flush = 'H',
  FunctionCall = 'F',
  Parse = 'P',
  Query = 'Q',
  Sync = 'S',
  Terminate = 'X',
};

Error protocol_violation(std::string message);

/// These two take a field off the front of a message's body.
uint32_t take_int32(std::string_view& body);
std::string_view take_string(std::string_view& body);

/// Cuts a client's bytes into messages. A length is only a claim, so memory grows as bytes arrive and never ahead of
/// them. A view is valid until the next call. After an Error the place in the stream is lost.
class Reader {
 public:
  static constexpr size_t kMaxControlBytes = 10'000;
  static constexpr size_t kMaxStatementBytes = size_t{256} << 20;
  static constexpr size_t kMaxCopyDataBytes = size_t{1} << 30;

  explicit Reader(const Socket& socket) : socket_(socket) {}

  /// The body of a packet that has no type byte. All of it must come by the deadline.
  std::string_view startup_packet(Deadline deadline);

  /// Skips what is unread of the current message, and starts the next.
  Request next();

  /// The body of a message that consists of one string.
  std::string_view string_body();

  /// As much of the body as has arrived, without copying it. Empty only at the end of the message.
  std::string_view piece();

 private:
  static constexpr size_t kBufferBytes = size_t{256} << 10;

  std::string_view take_at_most(size_t count, Deadline deadline = {});
  std::string_view take_exactly(size_t count, Deadline deadline = {});

  const Socket& socket_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  std::string_view arrived_;  ///< The part of buffer_ that is not taken yet.
  std::string gathered_;      ///< Joins bytes that came in several reads.
  size_t unread_ = 0;         ///< Of the current message.
};

}  // namespace freshet::wire
