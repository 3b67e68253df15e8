#include "auth/policy.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "auth/crypto.h"
#include "auth/password.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

bool any_role(const Catalog& catalog, const auto& test) {
  return std::ranges::any_of(catalog.roles(), [&](const auto& item) { return test(*item.second); });
}

ScramVerifier decoy_for(const Catalog& catalog, std::string_view user) {
  return {.iterations = kIterations,
          .salt = hmac_sha256(catalog.decoy_key(), user).substr(0, kSaltBytes),
          .stored_key = random_bytes(kDigestBytes),
          .server_key = random_bytes(kDigestBytes)};
}

}  // namespace

bool has_passwords(const Catalog& catalog) {
  return any_role(catalog, [](const Role& role) { return role.password.has_value(); });
}

Demand demand_for(const Catalog& catalog, std::string_view user, Reach client) {
  RolePtr role = catalog.find_role(user);
  if (client == Reach::Loopback && !has_passwords(catalog)) return {role ? role : catalog.find_role(kFirstRole)};
  // Made for every name, so that the time taken tells nothing.
  ScramVerifier decoy = decoy_for(catalog, user);
  if (role == nullptr || !role->password) return {nullptr, std::move(decoy)};
  return {role, role->password};
}

void check_listening(const Catalog& catalog, Reach address) {
  if (address == Reach::Loopback || has_passwords(catalog)) return;
  throw Error(sqlstate::kConfigFileError, "refusing to listen beyond loopback, since no role has a password")
      .with_hint("Give the first one with --password-file or in FRESHET_PASSWORD.");
}

void check_not_locked_out(const Catalog& catalog) {
  const bool needed = has_passwords(catalog);
  if (any_role(catalog, [&](const Role& role) { return role.superuser && role.login && (role.password || !needed); })) {
    return;
  }
  Error error(sqlstate::kObjectNotInPrerequisiteState, "this would leave no superuser who can log in");
  if (needed) {
    error.detail = "While any role has a password, every login needs one.";
    error.hint = fmt::format("A superuser must have one first: ALTER ROLE {} PASSWORD '...'.",
                             catalog.find_role(kFirstRole)->name);
  }
  throw error;
}

void prepare_for_passwords(const Catalog& catalog, CatalogChange& change) {
  if (catalog.decoy_key().empty()) change.decoy_key = random_bytes(kDigestBytes);
}

CatalogChange set_first_password(const Catalog& catalog, ScramVerifier verifier) {
  CatalogChange change{.roles = {*catalog.find_role(kFirstRole)}};
  change.roles[0].login = true;
  change.roles[0].password = std::move(verifier);
  prepare_for_passwords(catalog, change);
  return change;
}

}  // namespace freshet::auth
