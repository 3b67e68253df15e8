#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "engine/database.h"
#include "server/server.h"

namespace freshet {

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

  /// Has the first role's password, which otherwise may be in the environment. It counts only while no role has one,
  /// or with `reset_password`.
  std::filesystem::path password_file;
  bool reset_password = false;

  DatabaseOptions database;
  ServerOptions server;
};

/// `freshet serve`: recovers the database and serves it until SIGTERM or SIGINT. Call it before any thread is started.
void serve(ServeOptions options);

/// One for each core that this process may use.
size_t default_workers();

}  // namespace freshet
