#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "engine/client.h"
#include "engine/sessions/doorbell.h"

namespace freshet {

/// The reasons for which a session's statement stops early: a cancel, its timeout, or the end of the session. There is
/// no timer: a running statement looks at the clock whenever it looks for a cancel.
class Interrupts {
 public:
  explicit Interrupts(Client& client) : client_(client) {}

  /// Any thread may call these two.
  void cancel();
  void terminate();

  /// For a cancel that has had its effect, or that came when there was nothing to stop.
  void forget_cancel() { cancelled_ = false; }

  /// Starts the time that a statement may take. Zero is for ever.
  void start_timeout(std::chrono::milliseconds timeout);

  /// Throws 57014 if the statement is to stop, and 57P01 if the session is.
  void check() const;

  /// Sends the client what has gathered, and waits until the doorbell rings, but perhaps less. Throws as check()
  /// does, or if the client is gone.
  void wait();

  const std::shared_ptr<Doorbell>& doorbell() const { return doorbell_; }

 private:
  Client& client_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> terminated_ = false;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  const std::shared_ptr<Doorbell> doorbell_ = std::make_shared<Doorbell>();
};

/// The 57P01 that ends a session against its will.
Error session_terminated();

}  // namespace freshet
