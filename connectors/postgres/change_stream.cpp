#include "connectors/postgres/change_stream.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/clock.h"

namespace freshet::postgres {

using namespace pgoutput;

ChangeStream::ChangeStream(const Address& address, const std::string& name, Lsn start, std::stop_token stop)
    : connection_(address, Connection::Mode::Replication, std::move(stop)), reached_(start) {
  connection_.query(fmt::format("START_REPLICATION SLOT {0} LOGICAL {1} (proto_version '1', publication_names '{0}')",
                                name, lsn_text(start)));
}

std::optional<Message> ChangeStream::next(Instant deadline) {
  const std::optional<std::string_view> bytes = connection_.read_copy(deadline);
  if (!connection_.copying()) throw Error(sqlstate::kAdminShutdown, "PostgreSQL has stopped sending changes");
  if (!bytes) return std::nullopt;
  bytes_read_ += bytes->size();
  Message message = parse(*bytes);
  follow(message);
  return message;
}

void ChangeStream::follow(const Message& message) {
  if (const auto* keepalive = std::get_if<Keepalive>(&message)) {
    if (!transaction_) reached_ = std::max(reached_, keepalive->sent);
    if (keepalive->wants_reply) report(0, false);
  } else if (std::holds_alternative<Begin>(message) == transaction_.has_value()) {
    throw Error(sqlstate::kProtocolViolation, "PostgreSQL sent a replication message out of order");
  } else if (const auto* begin = std::get_if<Begin>(&message)) {
    transaction_ = *begin;
  } else if (const auto* commit = std::get_if<Commit>(&message)) {
    transaction_.reset();
    reached_ = std::max(reached_, commit->end);
  }
}

void ChangeStream::confirm(Lsn lsn) { report(lsn, false); }

void ChangeStream::ping() { report(0, true); }

// Other reports than confirm()'s name no durable place. A server that is shutting down then waits only until we have
// received all, and not for a confirmation that a paused table would hold back for good.
void ChangeStream::report(Lsn durable, bool wants_reply) {
  connection_.write_copy(status_update(reached_, durable, system_time(), wants_reply));
}

}  // namespace freshet::postgres
