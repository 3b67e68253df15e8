#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <span>

#include "server/wire/socket.h"

namespace freshet {
class Session;
}

namespace freshet::http {

using Instant = std::chrono::steady_clock::time_point;

inline Instant from_now(std::chrono::milliseconds time) { return std::chrono::steady_clock::now() + time; }

/// A client's socket, on which nothing waits for ever, and the session that is at work for it.
class Link {
 public:
  /// What is read, written or held back at a time.
  static constexpr size_t kPieceBytes = size_t{64} << 10;

  Link(wire::Socket socket, int32_t id, std::chrono::seconds patience)
      : socket(std::move(socket)), id(id), patience(patience) {}

  wire::Socket socket;
  const int32_t id;                     ///< The pid of its sessions.
  const std::chrono::seconds patience;  ///< How long the client may neither send nor read.

  /// At least one byte. The deadline is a Refusal with 408.
  size_t read(std::span<char> into, Instant deadline) const;

  /// After one has failed, all do.
  void write(std::string_view bytes) const;

  /// Ends the output and drops the input until that ends too. To close a socket with unread input would reset the
  /// connection, and the client might never see its answer.
  void linger(Instant deadline) const;

  /// Null when there is none any more.
  void set_session(Session* session);

  /// Any thread may call these three. They are those of Conversation.
  void cancel_statement();
  void interrupt(bool abruptly);
  bool is_interrupted() const { return interrupted_; }

 private:
  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  Session* session_ = nullptr;
};

}  // namespace freshet::http
