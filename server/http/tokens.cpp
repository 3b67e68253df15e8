#include "server/http/tokens.h"

#include <fmt/core.h>

#include "auth/crypto.h"

namespace freshet::http {

std::string Tokens::issue(const Role& role) {
  std::string token;  // In hexadecimal, which a WebSocket's subprotocol may hold.
  for (const unsigned char byte : auth::random_bytes(auth::kDigestBytes)) token += fmt::format("{:02x}", byte);

  const std::scoped_lock lock(mutex_);
  std::deque<std::string>& digests = issued_[role.id];
  std::erase_if(digests, [&](const std::string& digest) { return !holders_.contains(digest); });
  if (digests.size() == kMaxPerRole) {
    holders_.erase(digests.front());
    digests.pop_front();
  }
  digests.push_back(auth::sha256(token));
  holders_[digests.back()] = {role.name, role.password.value().stored_key,
                              std::chrono::steady_clock::now() + kLifetime};
  return token;
}

std::optional<Tokens::Holder> Tokens::find(std::string_view token) const {
  const std::string digest = auth::sha256(token);
  const std::scoped_lock lock(mutex_);
  const auto found = holders_.find(digest);
  if (found == holders_.end() || found->second.expiry <= std::chrono::steady_clock::now()) return std::nullopt;
  return found->second;
}

void Tokens::revoke(std::string_view token) {
  const std::string digest = auth::sha256(token);
  const std::scoped_lock lock(mutex_);
  holders_.erase(digest);
}

}  // namespace freshet::http
