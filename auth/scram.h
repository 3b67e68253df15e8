#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/role.h"

namespace freshet::auth {

/// The server's side of one SCRAM-SHA-256 exchange (RFC 5802 and RFC 7677). A malformed message is an Error with
/// SQLSTATE 08P01, which quotes nothing of it.
class ScramExchange {
 public:
  /// `end_point` is the hash of the server's certificate, or empty if there is no channel to bind to.
  /// `nonce` is fresh, printable and has no comma.
  ScramExchange(ScramVerifier verifier, std::string end_point, std::string nonce);

  /// The best comes first.
  std::vector<std::string_view> mechanisms() const;

  /// Answers the client's first message. The user name in it is ignored, since the startup packet has one.
  std::string challenge(std::string_view mechanism, std::string_view message);

  /// Answers the second with the server's own proof, or with nothing if the client does not know the password.
  std::optional<std::string> verify(std::string_view message) const;

 private:
  void check_binding_flag(std::string_view flag, bool binds) const;

  ScramVerifier verifier_;
  std::string end_point_;
  std::string nonce_;       // After challenge(), with the client's before it.
  std::string binding_;     // What the client must repeat in its second message.
  std::string transcript_;  // The start of what both sides sign.
};

}  // namespace freshet::auth
