#pragma once

// What SCRAM is built from. Strings hold raw bytes.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::auth {

inline constexpr size_t kDigestBytes = 32;

std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
std::string pbkdf2_sha256(std::string_view password, std::string_view salt, uint32_t iterations);

/// Fit for secrets.
std::string random_bytes(size_t count);

/// Takes a time that depends on the lengths alone.
bool equal_secrets(std::string_view a, std::string_view b);

std::string to_base64(std::string_view bytes);

/// None unless `text` is just what to_base64() would give.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace freshet::auth
