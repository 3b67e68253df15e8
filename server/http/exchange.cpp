#include "server/http/exchange.h"

#include <spdlog/spdlog.h>

#include "engine/sessions/interrupts.h"
#include "server/http/json.h"

namespace freshet::http {

Refusal Exchange::current_refusal() const {
  if (link.is_interrupted()) return Refusal(session_terminated());
  if (body.failure()) return *body.failure();
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (...) {
    Refusal refusal(current_error());
    if (refusal.code.starts_with("XX")) spdlog::error("connection {}: {:?}", link.id, refusal.message);
    return refusal;
  }
}

RequestSession::RequestSession(Exchange& exchange, Client& client) : link_(exchange.link) {
  Admission& admission = exchange.admission.value();
  admission.identity.pid = link_.id;
  admission.identity.disconnect = [&link = link_] { link.interrupt(true); };
  session_ = exchange.service.gate.open_session(client, admission);
  link_.set_session(session_.get());
}

void RouteClient::notice(const Notice& notice) {
  begin_element(notices_);
  append_notice(notices_, notice);
}

void RouteClient::begin_copy_in(size_t /*columns*/, Format /*format*/) {
  throw unsupported("COPY FROM in /v1/sql", "POST the rows to /v1/streams/NAME.");
}

void RouteClient::begin_copy_out(size_t /*columns*/, Format /*format*/) {
  throw unsupported("COPY TO in /v1/sql", "Use SELECT, whose rows are streamed too.");
}

void RouteClient::begin_subscription() {
  throw unsupported("SUBSCRIBE in /v1/sql", "Open a WebSocket to /v1/subscribe/NAME.");
}

}  // namespace freshet::http
