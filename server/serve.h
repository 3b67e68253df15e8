#pragma once

#include <cstdint>
#include <string>

#include "engine/database.h"
#include "server/server.h"

namespace freshet {

struct ServeOptions {
  std::string address = "127.0.0.1";
  uint16_t port = 5480;
  DatabaseOptions database;
  ServerOptions server;
};

/// `freshet serve`: recovers the database and serves it until SIGTERM or SIGINT. Call it before any thread is started.
void serve(const ServeOptions& options);

/// One for each core that this process may use.
size_t default_workers();

}  // namespace freshet
