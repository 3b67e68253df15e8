#include "server/http/password_checker.h"

#include "auth/password.h"

namespace freshet::http {

bool PasswordChecker::meets(const auth::Demand& demand, std::string_view password) {
  const ScramVerifier& verifier = demand.verifier.value();
  std::string proof = auth::hmac_sha256(secret_, verifier.stored_key + std::string(password));
  if (demand.role != nullptr) {
    const std::scoped_lock lock(mutex_);
    const auto known = proven_.find(demand.role->id);
    if (known != proven_.end() && auth::equal_secrets(known->second, proof)) return true;
  }
  const ScramVerifier derived = auth::hash_password(password, verifier.salt, verifier.iterations);
  if (!auth::equal_secrets(derived.stored_key, verifier.stored_key) || demand.role == nullptr) return false;
  const std::scoped_lock lock(mutex_);
  proven_[demand.role->id] = std::move(proof);
  return true;
}

}  // namespace freshet::http
