#pragma once

// Who must give a password. A database is open until some role has one. From then on every login needs one, or a
// tenant could simply name a role that has none.

#include <optional>
#include <string_view>

#include "catalog/catalog.h"

namespace freshet::auth {

enum class Reach : uint8_t { Loopback, Remote };

bool has_passwords(const Catalog& catalog);

/// What a client has to do in order to log in under some name.
struct Demand {
  RolePtr role;                           ///< What it then is. Null only with a verifier that no password fits.
  std::optional<ScramVerifier> verifier;  ///< None if it is let in unasked.
};

/// An unknown name and a role with no password get a decoy, which looks like a verifier and is the same each time.
Demand demand_for(const Catalog& catalog, std::string_view user, Reach client);

/// Throws unless the server may accept clients from that far.
void check_listening(const Catalog& catalog, Reach address);

/// Throws 55000 if no superuser could log in to that catalog.
void check_not_locked_out(const Catalog& catalog);

/// Adds to `change` what any password needs besides its verifier.
void prepare_for_passwords(const Catalog& catalog, CatalogChange& change);

/// Lets the first role log in with that secret.
CatalogChange set_first_password(const Catalog& catalog, ScramVerifier verifier);

}  // namespace freshet::auth
