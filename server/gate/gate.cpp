#include "server/gate/gate.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "catalog/rights.h"

namespace freshet {

void Gate::check_encryption(const wire::Socket& socket, std::string_view hint) const {
  if (!options_.tls_required || socket.is_encrypted()) return;
  throw Error(sqlstate::kInvalidAuthorizationSpecification, "the server takes only encrypted connections")
      .with_hint(std::string(hint));
}

auth::Demand Gate::demand_for(const wire::Endpoint& peer, std::string_view user) const {
  const auth::Reach reach = wire::is_loopback(peer.address) ? auth::Reach::Loopback : auth::Reach::Remote;
  return auth::demand_for(*database_.catalog(), user, reach);
}

Error Gate::failed_login(const wire::Endpoint& peer, std::string_view user, const auth::Demand& demand) const {
  // The name is logged only if it is a role's, since people type passwords in its place.
  const RolePtr named = database_.catalog()->find_role(user);
  spdlog::warn("a login from {} failed: {}", peer.text(),
               named == nullptr ? "there is no such role"
               : demand.role    ? fmt::format("wrong password for role {:?}", user)
                                : fmt::format("role {:?} has no password", user));
  return {sqlstate::kInvalidPassword, fmt::format("password authentication failed for user \"{}\"", user)};
}

Admission Gate::admit(const wire::Socket& socket, const Role& role, std::string database_name) {
  if (!role.login) {
    throw Error(sqlstate::kInvalidAuthorizationSpecification,
                fmt::format("role \"{}\" is not permitted to log in", role.name));
  }
  if (const auto catalog = database_.catalog();
      !Rights(*catalog, role.id).has(Privilege::Connect, catalog->database())) {
    throw Error(sqlstate::kInsufficientPrivilege, fmt::format("permission denied for database \"{}\"", database_name))
        .with_detail("User does not have CONNECT privilege.");
  }
  wire::Endpoint peer = socket.peer();
  return {.identity = {.role = role.id,
                       .database = std::move(database_name),
                       .client_address = std::move(peer.address),
                       .client_port = peer.port,
                       .encrypted = socket.is_encrypted()},
          .seat = seats_.take(role)};
}

std::unique_ptr<Session> Gate::open_session(Client& client, const Admission& admission) const {
  auto session = std::make_unique<Session>(database_, client, admission.identity);
  session->set_fixed("max_connections", std::to_string(options_.max_connections));
  for (const auto& [name, value] : admission.settings) session->set_default(name, value);
  return session;
}

}  // namespace freshet
