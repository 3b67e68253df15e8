#pragma once

#include <cstdint>

#include "server/slt/process.h"

namespace freshet::slt {

/// `freshet serve` as a child process, on a free port of loopback, with a temporary data folder that outlives
/// restarts. What goes wrong is thrown, with the server's log.
class ThrowawayServer {
 public:
  explicit ThrowawayServer(std::filesystem::path program);

  /// What the next start adds to the command.
  std::vector<std::string> flags;
  std::vector<std::string> environment;

  /// Returns once the server has recovered. Its port is new each time.
  void start();

  /// Returns at once.
  void launch();

  /// Sends SIGTERM and expects a clean exit.
  void stop();

  /// Sends SIGKILL, and expects that to be what ends it.
  void kill();

  uint16_t port() const { return port_; }
  pid_t process_id() const { return process_.value().id(); }

  /// The only entry of its parent folder.
  std::filesystem::path data() const { return folder_.path() / "disk" / "data"; }

  /// What the server has printed since it was last launched.
  std::string log() const;

 private:
  void end(int signal, int expected_status);
  [[noreturn]] void fail(std::string_view what, std::optional<int> status);

  std::filesystem::path program_;
  TempFolder folder_;
  std::optional<Process> process_;
  uint16_t port_ = 0;
};

}  // namespace freshet::slt
