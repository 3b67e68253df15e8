#include "auth/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <cerrno>
#include <system_error>

#include "common/error.h"

namespace freshet::auth {
namespace {

namespace fs = std::filesystem;

/// Empties this thread's queue of errors, of which the first is the cause.
std::string take_reason() {
  const int system_error = errno;
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (const char* reason = ERR_SYSTEM_ERROR(code) ? nullptr : ERR_reason_error_string(code); code != 0 && reason) {
    return reason;
  }
  return std::generic_category().message(ERR_SYSTEM_ERROR(code) ? ERR_GET_REASON(code) : system_error);
}

Error unusable(std::string_view what, const fs::path& file) {
  return {sqlstate::kConfigFileError, fmt::format("could not load {} \"{}\": {}", what, file.native(), take_reason())};
}

std::string end_point_of(X509* certificate) {
  int algorithm = NID_undef;
  X509_get_signature_info(certificate, &algorithm, nullptr, nullptr, nullptr);
  const EVP_MD* hash = algorithm == NID_md5 || algorithm == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(algorithm);
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (hash == nullptr || X509_digest(certificate, hash, digest, &size) != 1) return {};
  return {reinterpret_cast<const char*>(digest), size};
}

}  // namespace

TlsContext::TlsContext(const fs::path& certificate, const fs::path& key)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  if (context == nullptr) throw Error(sqlstate::kInternalError, "could not set up TLS: " + take_reason());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // Messages carry their lengths, so a cut is noticed. And a server that stops reading can still say why.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION |
                                   SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // A server must not prompt.

  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) throw unusable("certificate", certificate);
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw unusable("private key", key).with_hint("It must be the certificate's, in PEM, with no passphrase.");
  }
  if ((fs::status(key).permissions() & fs::perms::others_all) != fs::perms::none) {
    throw Error(sqlstate::kConfigFileError, fmt::format("private key \"{}\" is open to all users", key.native()))
        .with_hint("Close it with chmod o-rwx.");
  }
  end_point_ = end_point_of(SSL_CTX_get0_certificate(context));
}

TlsStream::TlsStream(const TlsContext& context, int descriptor) : ssl_(SSL_new(context.context_.get()), SSL_free) {
  if (ssl_ == nullptr || SSL_set_fd(ssl_.get(), descriptor) != 1) {
    throw Error(sqlstate::kConnectionFailure, "could not start TLS: " + take_reason());
  }
}

Progress TlsStream::shake_hands() {
  ERR_clear_error();
  return outcome(SSL_accept(ssl_.get()), 0, "accept a TLS connection");
}

Progress TlsStream::read(std::span<char> into) {
  ERR_clear_error();
  size_t count = 0;
  const int result = SSL_read_ex(ssl_.get(), into.data(), into.size(), &count);
  return outcome(result, count, "receive from client");
}

Progress TlsStream::write(std::string_view bytes) {
  if (broken_) throw Error(sqlstate::kConnectionFailure, "could not send to client: TLS has failed");
  ERR_clear_error();
  size_t count = 0;
  const int result = SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &count);
  return outcome(result, count, "send to client");
}

bool TlsStream::has_input() const { return SSL_pending(ssl_.get()) > 0; }

void TlsStream::close() {
  if (!broken_ && SSL_is_init_finished(ssl_.get())) SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

Progress TlsStream::outcome(int result, size_t bytes, std::string_view action) {
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_NONE:
      return {.bytes = bytes};
    case SSL_ERROR_WANT_READ:
      return {.awaited = POLLIN};
    case SSL_ERROR_WANT_WRITE:
      return {.awaited = POLLOUT};
    case SSL_ERROR_ZERO_RETURN:
      throw Error(sqlstate::kConnectionFailure, "unexpected EOF on client connection");
    default:
      broken_ = true;
      throw Error(sqlstate::kConnectionFailure, fmt::format("could not {}: {}", action, take_reason()));
  }
}

}  // namespace freshet::auth
