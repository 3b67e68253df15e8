#include "connectors/webhook/signer.h"

#include <fmt/core.h>

#include "auth/crypto.h"
#include "formats/options.h"

namespace freshet {

WebhookSigner::WebhookSigner(std::string_view secret) {
  constexpr std::string_view kPrefix = "whsec_";
  constexpr size_t kLeastKeyBytes = 24;
  if (secret.starts_with(kPrefix)) secret.remove_prefix(kPrefix.size());
  key_ = auth::from_base64(secret).value_or("");
  if (key_.size() < kLeastKeyBytes) {
    throw bad_option("secret", fmt::format("must be at least {} bytes in base64", kLeastKeyBytes))
        .with_hint("Make one with: echo whsec_$(openssl rand -base64 32)");
  }
}

HttpHeaders WebhookSigner::sign(const std::string& id, int64_t unix_seconds, std::string_view body) const {
  const std::string digest = auth::hmac_sha256(key_, fmt::format("{}.{}.{}", id, unix_seconds, body));
  return {{"webhook-id", id},
          {"webhook-timestamp", std::to_string(unix_seconds)},
          {"webhook-signature", "v1," + auth::to_base64(digest)}};
}

}  // namespace freshet
