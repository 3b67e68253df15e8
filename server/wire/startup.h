#pragma once

// The first packet of a connection.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace freshet::wire {

/// 3.0: the major version is the upper half.
inline constexpr uint32_t kProtocolVersion = 3 << 16;

/// Given to a client at login. Sent back on a new connection, it cancels that client's statement.
struct CancelKey {
  uint32_t id = 0;
  uint32_t secret = 0;

  bool operator==(const CancelKey&) const = default;
};

/// Another startup packet follows the answer.
struct EncryptionRequest {
  bool tls = false;  ///< Or else GSSAPI.
};

struct Login {
  std::string user = "freshet";
  std::string database = "freshet";                           ///< The one database answers to every name.
  std::vector<std::pair<std::string, std::string>> settings;  ///< In the order in which they apply.
  bool newer_version = false;
  std::vector<std::string> extensions;  ///< Protocol extensions asked for. None is known.
};

using Startup = std::variant<EncryptionRequest, CancelKey, Login>;

/// Throws if the packet is malformed or asks for what the server lacks.
Startup parse_startup(std::string_view body);

}  // namespace freshet::wire
