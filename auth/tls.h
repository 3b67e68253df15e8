#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace freshet::auth {

/// A server's certificate and key, for TLS 1.2 and later. Safe on any thread.
class TlsContext {
 public:
  /// The files are PEM, and the first may go on with a chain. Throws if they are unusable.
  TlsContext(const std::filesystem::path& certificate, const std::filesystem::path& key);

  /// The channel binding tls-server-end-point of RFC 5929. Empty if the certificate's signature names no hash.
  const std::string& end_point() const { return end_point_; }

 private:
  friend class TlsStream;

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
  std::string end_point_;
};

/// How far a step on a socket that does not block has come.
struct Progress {
  size_t bytes = 0;
  short awaited = 0;  ///< If it could do nothing, the event of poll() after which to try again.
};

/// The server's end of a TLS connection, over a socket that does not block. Failures are Errors with SQLSTATE 08006.
class TlsStream {
 public:
  TlsStream(const TlsContext& context, int descriptor);

  Progress shake_hands();
  Progress read(std::span<char> into);

  /// After one that awaits something, the next must start with the same bytes.
  Progress write(std::string_view bytes);

  /// Decrypted bytes are waiting, of which poll() knows nothing.
  bool has_input() const;

  /// Tells the client that nothing was cut off, if that takes no waiting.
  void close();

 private:
  Progress outcome(int result, size_t bytes, std::string_view action);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  bool broken_ = false;
};

}  // namespace freshet::auth
