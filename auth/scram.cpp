#include "auth/scram.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "auth/crypto.h"
#include "common/error.h"

namespace freshet::auth {
namespace {

constexpr std::string_view kPlain = "SCRAM-SHA-256";
constexpr std::string_view kBound = "SCRAM-SHA-256-PLUS";

Error malformed(std::string detail) {
  return Error(sqlstate::kProtocolViolation, "malformed SCRAM message").with_detail(std::move(detail));
}

std::string_view take_field(std::string_view& message) {
  const std::string_view field = message.substr(0, message.find(','));
  message.remove_prefix(std::min(message.size(), field.size() + 1));
  return field;
}

std::string_view take_attribute(std::string_view& message, char name) {
  const std::string_view field = take_field(message);
  if (field.size() < 2 || field[0] != name || field[1] != '=') {
    throw malformed(fmt::format("Expected attribute \"{}\".", name));
  }
  return field.substr(2);
}

}  // namespace

ScramExchange::ScramExchange(ScramVerifier verifier, std::string end_point, std::string nonce)
    : verifier_(std::move(verifier)), end_point_(std::move(end_point)), nonce_(std::move(nonce)) {}

std::vector<std::string_view> ScramExchange::mechanisms() const {
  if (end_point_.empty()) return {kPlain};
  return {kBound, kPlain};
}

void ScramExchange::check_binding_flag(std::string_view flag, bool binds) const {
  if (binds) {
    if (flag != "p=tls-server-end-point") throw malformed("SCRAM-SHA-256-PLUS needs the binding tls-server-end-point.");
  } else if (flag == "y" && !end_point_.empty()) {
    // The client would have bound if it had seen the offer, so somebody in between has removed that.
    throw Error(sqlstate::kInvalidAuthorizationSpecification, "SCRAM channel binding negotiation error")
        .with_detail("The client thinks that the server does not offer channel binding, but it does.");
  } else if (flag != "n" && flag != "y") {
    throw malformed("SCRAM-SHA-256 takes no channel binding.");
  }
}

std::string ScramExchange::challenge(std::string_view mechanism, std::string_view message) {
  if (std::ranges::count(mechanisms(), mechanism) == 0) {
    throw Error(sqlstate::kProtocolViolation, "client selected an invalid SASL authentication mechanism");
  }
  const std::string_view flag = take_field(message);
  check_binding_flag(flag, mechanism == kBound);
  if (!take_field(message).empty()) throw unsupported("a SASL authorization identity", "Log in, and then SET ROLE.");
  binding_ = fmt::format("{},,{}", flag, mechanism == kBound ? end_point_ : "");

  const std::string_view signed_part = message;
  take_attribute(message, 'n');
  const std::string_view client_nonce = take_attribute(message, 'r');
  if (client_nonce.empty() || std::ranges::any_of(client_nonce, [](char c) { return c < '!' || c > '~'; })) {
    throw malformed("The nonce is not printable.");
  }
  nonce_.insert(0, client_nonce);
  std::string answer = fmt::format("r={},s={},i={}", nonce_, to_base64(verifier_.salt), verifier_.iterations);
  transcript_ = fmt::format("{},{},", signed_part, answer);
  return answer;
}

std::optional<std::string> ScramExchange::verify(std::string_view message) const {
  const size_t last = message.rfind(',');
  if (last == std::string_view::npos) throw malformed("The proof is missing.");
  std::string_view fields = message.substr(0, last);
  std::string_view proof = message.substr(last + 1);
  const std::string transcript = transcript_ + std::string(fields);

  if (take_attribute(fields, 'c') != to_base64(binding_)) {
    throw Error(sqlstate::kInvalidAuthorizationSpecification, "SCRAM channel binding check failed");
  }
  if (take_attribute(fields, 'r') != nonce_) throw malformed("The nonce does not match.");
  std::string client_key = from_base64(take_attribute(proof, 'p')).value_or("");
  if (client_key.size() != kDigestBytes) throw malformed("The proof is not 32 bytes in base64.");

  const std::string mask = hmac_sha256(verifier_.stored_key, transcript);
  for (size_t i = 0; i < kDigestBytes; ++i) client_key[i] = static_cast<char>(client_key[i] ^ mask[i]);
  if (!equal_secrets(sha256(client_key), verifier_.stored_key)) return std::nullopt;
  return "v=" + to_base64(hmac_sha256(verifier_.server_key, transcript));
}

}  // namespace freshet::auth
