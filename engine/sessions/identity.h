#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace freshet {

/// Who is at the other end of a session. It never changes.
struct Identity {
  uint32_t role = 10;  ///< The RoleId of who logged in. The default is that of the first role, `freshet`.
  std::string database = "freshet";
  int32_t pid = 0;  ///< The number by which cancel requests and pg_stat_activity know the session.
  std::string client_address;
  int32_t client_port = 0;
  bool encrypted = false;

  /// Makes the session's connection end soon. Any thread may call it while the session exists.
  std::function<void()> disconnect = [] {};
};

}  // namespace freshet
