#include "server/login.h"

#include "auth/crypto.h"
#include "auth/scram.h"
#include "server/server.h"

namespace freshet {
namespace {

// The kinds of Authentication message.
constexpr uint32_t kOk = 0;
constexpr uint32_t kSasl = 10;
constexpr uint32_t kSaslContinue = 11;
constexpr uint32_t kSaslFinal = 12;

constexpr size_t kNonceBytes = 18;

class Doorkeeper {
 public:
  Doorkeeper(Server& server, wire::Socket& socket, wire::Reader& reader, wire::Writer& writer)
      : server_(server), socket_(socket), reader_(reader), writer_(writer) {}

  /// None after a cancel request, which old clients send in plain text whatever their session uses.
  std::optional<wire::Login> await_login() {
    constexpr int kMaxEncryptionRequests = 2;  // One for GSSAPI and one for TLS.
    for (int requests = 0;; ++requests) {
      wire::Startup startup = wire::parse_startup(reader_.startup_packet(deadline_));
      if (auto* login = std::get_if<wire::Login>(&startup)) return std::move(*login);
      if (const auto* key = std::get_if<wire::CancelKey>(&startup)) {
        server_.cancel(*key);
        return std::nullopt;
      }
      if (requests == kMaxEncryptionRequests || socket_.is_encrypted()) {
        throw wire::protocol_violation("too many requests for encryption");
      }
      answer(std::get<wire::EncryptionRequest>(startup));
    }
  }

  Admission admit(wire::Login login) {
    gate_.check_encryption(socket_, "Connect with sslmode=require or stricter.");
    if (login.newer_version || !login.extensions.empty()) writer_.negotiate_version(login.extensions);
    Admission admission = gate_.admit(socket_, *authenticate(login.user), std::move(login.database));
    admission.settings = std::move(login.settings);
    writer_.authentication(kOk);
    return admission;
  }

 private:
  void answer(wire::EncryptionRequest request) {
    const auto& tls = gate_.options().tls;
    if (!request.tls || tls == nullptr) return writer_.answer_encryption('N');
    // Anyone on the way could have added those bytes, and they would pass for encrypted ones.
    if (reader_.has_unread_bytes()) throw wire::protocol_violation("received unencrypted data after SSL request");
    writer_.answer_encryption('S');
    socket_.start_tls(*tls, deadline_);
  }

  RolePtr authenticate(const std::string& user) {
    const auth::Demand demand = gate_.demand_for(peer_, user);
    if (!demand.verifier) return demand.role;
    if (const std::optional<std::string> proof = exchange(*demand.verifier); proof && demand.role) {
      // The role may have changed while the client was thinking.
      RolePtr role = gate_.database().catalog()->find_role(demand.role->id);
      if (role && role->password && role->password->stored_key == demand.verifier->stored_key) {
        writer_.authentication(kSaslFinal, *proof);
        return role;
      }
    }
    throw gate_.failed_login(peer_, user, demand);
  }

  /// Gives the server's proof if the client has given its own.
  std::optional<std::string> exchange(const ScramVerifier& verifier) {
    auth::ScramExchange scram(verifier, socket_.is_encrypted() ? gate_.options().tls->end_point() : "",
                              auth::to_base64(auth::random_bytes(kNonceBytes)));
    std::string offer;
    for (const std::string_view mechanism : scram.mechanisms()) offer.append(mechanism).push_back('\0');
    std::string_view first = ask(kSasl, offer + '\0');
    const std::string_view mechanism = wire::take_string(first);
    if (const uint32_t length = wire::take_int32(first); length != first.size()) {
      throw wire::protocol_violation("invalid length of SASL response");
    }
    return scram.verify(ask(kSaslContinue, scram.challenge(mechanism, first)));
  }

  std::string_view ask(uint32_t kind, std::string_view question) {
    writer_.authentication(kind, question);
    writer_.flush();
    return reader_.password_message(deadline_);
  }

  Server& server_;
  Gate& gate_ = server_.gate();
  wire::Socket& socket_;
  wire::Reader& reader_;
  wire::Writer& writer_;
  const wire::Endpoint peer_ = socket_.peer();
  const wire::Deadline deadline_ = std::chrono::steady_clock::now() + gate_.options().startup_timeout;
};

}  // namespace

std::optional<Admission> log_in(Server& server, wire::Socket& socket, wire::Reader& reader, wire::Writer& writer) {
  Doorkeeper doorkeeper(server, socket, reader, writer);
  std::optional<wire::Login> login = doorkeeper.await_login();
  if (!login) return std::nullopt;
  return doorkeeper.admit(std::move(*login));
}

}  // namespace freshet
