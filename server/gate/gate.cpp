#include "server/gate/gate.h"

#include <fmt/core.h>

#include "catalog/rights.h"
#include "common/logging.h"

namespace freshet {
namespace {

/// `role` may be null. Other names are not logged, since people type passwords in their place.
void log_refusal(const wire::Endpoint& peer, const Role* role, std::string_view reason) {
  logging::Fields fields = {{"client", peer.text()}, {"reason", reason}};
  if (role != nullptr) fields.emplace_back("role", role->name);
  logging::warn("refused a login", fields);
}

}  // namespace

void Gate::check_encryption(const wire::Socket& socket, std::string_view hint) const {
  if (!options_.tls_required || socket.is_encrypted()) return;
  log_refusal(socket.peer(), nullptr, "no TLS");
  throw Error(sqlstate::kInvalidAuthorizationSpecification, "the server takes only encrypted connections")
      .with_hint(std::string(hint));
}

auth::Demand Gate::demand_for(const wire::Endpoint& peer, std::string_view user) const {
  const auth::Reach reach = wire::is_loopback(peer.address) ? auth::Reach::Loopback : auth::Reach::Remote;
  return auth::demand_for(*database_.catalog(), user, reach);
}

Error Gate::failed_login(const wire::Endpoint& peer, std::string_view user, const auth::Demand& demand) const {
  const RolePtr named = database_.catalog()->find_role(user);
  log_refusal(peer, named.get(),
              named == nullptr ? "no such role"
              : demand.role    ? "wrong password"
                               : "the role has no password");
  return {sqlstate::kInvalidPassword, fmt::format("password authentication failed for user \"{}\"", user)};
}

Admission Gate::admit(const wire::Socket& socket, const Role& role, std::string database_name) try {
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
} catch (const Error& refusal) {
  log_refusal(socket.peer(), &role, refusal.message);
  throw;
}

std::unique_ptr<Session> Gate::open_session(Client& client, const Admission& admission) const {
  auto session = std::make_unique<Session>(database_, client, admission.identity);
  session->set_fixed("max_connections", std::to_string(options_.max_connections));
  for (const auto& [name, value] : admission.settings) session->set_default(name, value);
  return session;
}

}  // namespace freshet
