#pragma once

#include "server/gate/conversation.h"
#include "server/http/request_reader.h"
#include "server/http/response.h"
#include "server/http/service.h"

namespace freshet::http {

/// A conversation in HTTP/1.1, with or without TLS. Each request logs in and has a session of its own, so an idle
/// connection holds nothing of the database.
class Connection final : public Conversation {
 public:
  Connection(Service& service, wire::Socket socket, int32_t id)
      : service_(service), link_(std::move(socket), id, service.gate.options().http_timeout) {}

  void run() override;
  void refuse(const Error& reason) override;
  void cancel_statement() override { link_.cancel_statement(); }
  void interrupt(bool abruptly) override { link_.interrupt(abruptly); }

 private:
  /// Returns whether another may follow.
  bool serve_request(Instant head_deadline);
  void answer(const Request& request, Response& response);
  void send_refusal(const Refusal& refusal);

  Service& service_;
  Link link_;
  RequestReader reader_{link_};
};

}  // namespace freshet::http
