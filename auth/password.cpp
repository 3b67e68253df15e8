#include "auth/password.h"

#include <fmt/core.h>
#include <unicode/usprep.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "auth/crypto.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

constexpr std::string_view kVerifierPrefix = "SCRAM-SHA-256$";
constexpr uint32_t kMaxIterations = 1'000'000;

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

/// SCRAM-SHA-256$ITERATIONS:SALT$STORED_KEY:SERVER_KEY, with the last three in base64.
ScramVerifier parse_verifier(std::string_view text) {
  text.remove_prefix(kVerifierPrefix.size());
  const std::string_view count = take_until(text, ':');
  ScramVerifier verifier{.salt = from_base64(take_until(text, '$')).value_or(""),
                         .stored_key = from_base64(take_until(text, ':')).value_or(""),
                         .server_key = from_base64(text).value_or("")};
  const char* end = count.data() + count.size();
  if (std::from_chars(count.data(), end, verifier.iterations).ptr != end || verifier.iterations == 0 ||
      verifier.iterations > kMaxIterations || verifier.salt.empty() || verifier.stored_key.size() != kDigestBytes ||
      verifier.server_key.size() != kDigestBytes) {
    throw Error(sqlstate::kInvalidParameterValue, "invalid SCRAM secret")
        .with_hint(fmt::format("The form is {}iterations:salt$stored_key:server_key, with at most {} iterations.",
                               kVerifierPrefix, kMaxIterations));
  }
  return verifier;
}

bool is_md5_hash(std::string_view secret) {
  return secret.size() == 35 && secret.starts_with("md5") &&
         secret.find_first_not_of("0123456789abcdef", 3) == std::string_view::npos;
}

}  // namespace

std::string sasl_prepare(std::string_view password) {
  constexpr int32_t kMaxExpansion = 18;  // Of one character, under NFKC.
  const auto size = static_cast<int32_t>(password.size());
  std::u16string given(password.size(), u'\0');
  std::u16string normal(given.size() * kMaxExpansion, u'\0');
  std::string result(normal.size() * 3, '\0');

  // Each call does nothing once an earlier one has failed.
  UErrorCode status = U_ZERO_ERROR;
  int32_t length = 0;
  const std::unique_ptr<UStringPrepProfile, void (*)(UStringPrepProfile*)> profile(
      usprep_openByType(USPREP_RFC4013_SASLPREP, &status), usprep_close);
  u_strFromUTF8(given.data(), size, &length, password.data(), size, &status);
  length = usprep_prepare(profile.get(), given.data(), length, normal.data(), size * kMaxExpansion, USPREP_DEFAULT,
                          nullptr, &status);
  u_strToUTF8(result.data(), static_cast<int32_t>(result.size()), &length, normal.data(), length, &status);
  if (U_FAILURE(status) || length == 0) return std::string(password);
  result.resize(static_cast<size_t>(length));
  return result;
}

ScramVerifier hash_password(std::string_view password, std::string salt, uint32_t iterations) {
  const std::string salted = pbkdf2_sha256(sasl_prepare(password), salt, iterations);
  return {iterations, std::move(salt), sha256(hmac_sha256(salted, "Client Key")), hmac_sha256(salted, "Server Key")};
}

std::optional<ScramVerifier> verifier_for(std::string_view secret) {
  if (secret.empty()) return std::nullopt;
  if (secret.size() > kMaxPasswordBytes) {
    throw Error(sqlstate::kProgramLimitExceeded,
                fmt::format("a password can have at most {} bytes", kMaxPasswordBytes));
  }
  if (is_md5_hash(secret)) throw unsupported("an MD5 password", "Give the password itself, or a SCRAM-SHA-256 secret.");
  if (!secret.starts_with(kVerifierPrefix)) return hash_password(secret, random_bytes(kSaltBytes), kIterations);
  ScramVerifier verifier = parse_verifier(secret);
  if (hash_password("", verifier.salt, verifier.iterations).stored_key == verifier.stored_key) return std::nullopt;
  return verifier;
}

}  // namespace freshet::auth
