// What comes from OpenSSL: hashes and random UUIDs.

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "functions/builtins.h"
#include "functions/bytes/byte_text.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

template <const EVP_MD* (*Algorithm)()>
Bytea digest(CallContext& context, const Bytea& bytes) {
  // Fetching it for every call would take a lock, and cost more than a short digest does.
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, EVP_MD_get0_name(Algorithm()), nullptr);
  unsigned char room[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (kAlgorithm == nullptr || EVP_Digest(bytes.data(), bytes.size(), room, &size, kAlgorithm, nullptr) != 1) {
    throw Error(sqlstate::kInternalError, std::string("could not compute ") + EVP_MD_get0_name(Algorithm()) + " hash");
  }
  return {keep_text(context, {reinterpret_cast<const char*>(room), size})};
}

template <class T>
String md5(CallContext& context, const T& input) {
  std::string text;
  append_hex(text, digest<EVP_md5>(context, Bytea{input}).view());
  return keep_text(context, text);
}

Uuid random_uuid(CallContext& context) {
  unsigned char bytes[Uuid::kSize];
  if (RAND_bytes(bytes, sizeof bytes) != 1) throw Error(sqlstate::kInternalError, "could not generate random values");
  bytes[6] = (bytes[6] & 0x0f) | 0x40;  // Version 4.
  bytes[8] = (bytes[8] & 0x3f) | 0x80;  // The variant of RFC 4122.
  return {keep_text(context, {reinterpret_cast<const char*>(bytes), sizeof bytes})};
}

}  // namespace

void register_digests(Registry& registry) {
  registry.add_throwing<md5<String>>("md5");
  registry.add_throwing<md5<Bytea>>("md5");
  registry.add_throwing<digest<EVP_sha224>>("sha224");
  registry.add_throwing<digest<EVP_sha256>>("sha256");
  registry.add_throwing<digest<EVP_sha384>>("sha384");
  registry.add_throwing<digest<EVP_sha512>>("sha512");
  registry.add_throwing<random_uuid>("gen_random_uuid").not_immutable();
}

}  // namespace freshet::functions
