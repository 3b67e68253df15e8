#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "engine/database.h"
#include "server/server.h"

namespace freshet {

struct ServeOptions {
  std::string address = "127.0.0.1";
  uint16_t port = 5480;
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
