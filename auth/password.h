#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "catalog/role.h"

namespace freshet::auth {

inline constexpr size_t kMaxPasswordBytes = 1024;

/// PostgreSQL's, so that a verifier does not tell who made it.
inline constexpr uint32_t kIterations = 4096;
inline constexpr size_t kSaltBytes = 16;

/// The normal form of RFC 4013. Text that has none stays as it is, as PostgreSQL's clients leave it.
std::string sasl_prepare(std::string_view password);

ScramVerifier hash_password(std::string_view password, std::string salt, uint32_t iterations);

/// What to store for a password, or for a verifier in PostgreSQL's text form, as psql's \password sends. None if the
/// password is empty. No Error quotes the secret.
std::optional<ScramVerifier> verifier_for(std::string_view secret);

}  // namespace freshet::auth
