#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "connectors/http/http_client.h"

namespace freshet {

/// Signs requests as the Standard Webhooks specification says, with HMAC-SHA256.
class WebhookSigner {
 public:
  /// Throws unless `secret` is a key in base64, perhaps after "whsec_".
  explicit WebhookSigner(std::string_view secret);

  /// The headers webhook-id, webhook-timestamp and webhook-signature.
  HttpHeaders sign(const std::string& id, int64_t unix_seconds, std::string_view body) const;

 private:
  std::string key_;
};

}  // namespace freshet
