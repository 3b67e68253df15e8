#include "auth/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "common/error.h"

namespace freshet::auth {
namespace {

const unsigned char* in(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
int size(std::string_view bytes) { return static_cast<int>(bytes.size()); }

void check(bool succeeded, std::string_view what) {
  if (!succeeded) throw Error(sqlstate::kInternalError, "OpenSSL could not compute " + std::string(what));
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::string digest(kDigestBytes, '\0');
  check(EVP_Digest(bytes.data(), bytes.size(), out(digest), nullptr, EVP_sha256(), nullptr) == 1, "a hash");
  return digest;
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string digest(kDigestBytes, '\0');
  check(HMAC(EVP_sha256(), key.data(), size(key), in(bytes), bytes.size(), out(digest), nullptr) != nullptr, "an HMAC");
  return digest;
}

std::string pbkdf2_sha256(std::string_view password, std::string_view salt, uint32_t iterations) {
  std::string key(kDigestBytes, '\0');
  check(PKCS5_PBKDF2_HMAC(password.data(), size(password), in(salt), size(salt), static_cast<int>(iterations),
                          EVP_sha256(), size(key), out(key)) == 1,
        "a key");
  return key;
}

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  check(RAND_bytes(out(bytes), size(bytes)) == 1, "random bytes");
  return bytes;
}

bool equal_secrets(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(out(text), in(bytes), size(bytes));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int count = EVP_DecodeBlock(out(bytes), in(text), size(text));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (count < padding) return std::nullopt;
  bytes.resize(static_cast<size_t>(count - padding));
  if (to_base64(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace freshet::auth
