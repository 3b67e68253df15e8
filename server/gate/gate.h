#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "auth/policy.h"
#include "engine/session.h"
#include "server/gate/seats.h"
#include "server/wire/socket.h"

namespace freshet {

struct ServerOptions {
  size_t max_connections = 1000;
  std::chrono::seconds startup_timeout{10};
  std::chrono::seconds http_timeout{60};        ///< How long an HTTP client may neither send nor read.
  std::shared_ptr<const auth::TlsContext> tls;  ///< Null if the server has no certificate.
  bool tls_required = false;
};

struct Admission {
  Identity identity;
  std::vector<std::pair<std::string, std::string>> settings;  ///< In the order in which they apply.
  Seats::Seat seat;
};

/// The steps of a login that are the same in every protocol, in their order. They throw what the client is to be told.
/// Safe on any thread.
class Gate {
 public:
  Gate(Database& database, ServerOptions options) : database_(database), options_(std::move(options)) {}

  /// `hint` says how a client of the protocol asks for TLS.
  void check_encryption(const wire::Socket& socket, std::string_view hint) const;

  auth::Demand demand_for(const wire::Endpoint& peer, std::string_view user) const;

  /// Logs that the client did not meet the demand. What it is told is the same whether or not the role exists.
  Error failed_login(const wire::Endpoint& peer, std::string_view user, const auth::Demand& demand) const;

  /// For a client that has proved to be `role`.
  Admission admit(const wire::Socket& socket, const Role& role, std::string database_name);

  /// The admission must outlive the session.
  std::unique_ptr<Session> open_session(Client& client, const Admission& admission) const;

  Database& database() const { return database_; }
  const ServerOptions& options() const { return options_; }

 private:
  Database& database_;
  const ServerOptions options_;
  Seats seats_{options_.max_connections};
};

}  // namespace freshet
