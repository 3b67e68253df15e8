#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "server/wire/messages.h"
#include "server/wire/socket.h"

namespace freshet::wire {

/// Cuts a client's bytes into messages. A length is only a claim, so memory grows as bytes arrive and never ahead of
/// them. A view is valid until the next call, but for one of read_ahead(). After an Error the place in the stream is
/// lost.
class Reader {
 public:
  static constexpr size_t kMaxBacklogBytes = size_t{64} << 20;

  explicit Reader(const Socket& socket) : socket_(socket) {}

  /// The body of a packet that has no type byte. All of it must come by the deadline.
  std::string_view startup_packet(Deadline deadline);

  /// Likewise the body of the next message, which must be of the kind that answers a request for authentication.
  std::string_view password_message(Deadline deadline);

  /// Skips what is unread of the current message, and starts the next.
  Request next();

  /// The kind of the message that next() will start, which may yet turn out to be invalid.
  Request peek();

  /// All that is unread of the current message.
  std::string_view body();

  /// As much of the body as has arrived, without copying it. Empty only at the end of the message.
  std::string_view piece();

  /// Whether more has been taken from the socket than has been read.
  bool has_unread_bytes() const { return !arrived_.empty() || !backlog_.empty(); }

  /// Sets aside what is waiting in the socket, so that a client which sends before it reads can get to its reading.
  /// False if the backlog is full or the input has ended.
  bool read_ahead();

 private:
  static constexpr size_t kFirstBufferBytes = size_t{8} << 10;
  static constexpr size_t kBufferBytes = size_t{256} << 10;

  void skip_body();
  void await_bytes(Deadline deadline);
  std::string_view take_at_most(size_t count, Deadline deadline = {});
  std::string_view take_exactly(size_t count, Deadline deadline = {});

  const Socket& socket_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kFirstBufferBytes);
  size_t buffer_size_ = kFirstBufferBytes;  ///< Until a read fills it, so that idle connections stay small.
  bool was_filled_ = false;
  std::string_view arrived_;  ///< The part of buffer_ that is not taken yet.
  std::string gathered_;      ///< Joins bytes that came in several reads.
  size_t unread_ = 0;         ///< Of the current message.

  std::deque<std::string> backlog_;  ///< Comes after arrived_, in blocks that fit buffer_.
};

}  // namespace freshet::wire
