#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "common/logging.h"
#include "engine/database.h"
#include "server/gate/gate.h"

namespace freshet {

/// One for each core that this process may use.
size_t default_workers();

struct ServeOptions {
  static constexpr uint16_t kDefaultPort = 5480;
  static constexpr uint16_t kDefaultHttpPort = 5481;

  std::string address = "127.0.0.1";
  uint16_t port = kDefaultPort;
  bool serves_http = true;

  /// If none is given: the default beside the default `port`, and else a free one. So servers that differ in `port`
  /// never collide.
  std::optional<uint16_t> http_port;

  std::filesystem::path tls_certificate;  ///< Empty for no TLS.
  std::filesystem::path tls_key;

  /// The first role's password is in the file if one is named. It counts only while no role has one, or with
  /// `reset_password`.
  std::optional<std::string> password;
  std::filesystem::path password_file;
  bool reset_password = false;

  logging::Format log_format = logging::Format::Text;
  logging::Level log_level = logging::Level::Info;

  DatabaseOptions database{.folder = "freshet-data", .workers = default_workers()};
  ServerOptions server;
};

}  // namespace freshet
