#pragma once

#include <optional>
#include <string>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/pgoutput.h"

namespace freshet::postgres {

/// The transactions of a slot, from one place on.
class ChangeStream {
 public:
  /// `name` is that of the slot and of the publication.
  ChangeStream(const Address& address, const std::string& name, Lsn start, std::stop_token stop);

  /// Valid until the next call. None if nothing has come by the deadline.
  std::optional<pgoutput::Message> next(Instant deadline);

  /// That of the last message, unless it has ended.
  const std::optional<pgoutput::Begin>& transaction() const { return transaction_; }

  /// All transactions before this have been given.
  Lsn reached() const { return reached_; }
  uint64_t bytes_read() const { return bytes_read_; }

  /// Lets the server forget the log before `lsn`.
  void confirm(Lsn lsn);

  /// Asks how far the server has read.
  void ping();

 private:
  void follow(const pgoutput::Message& message);
  void report(Lsn durable, bool wants_reply);

  Connection connection_;
  std::optional<pgoutput::Begin> transaction_;
  Lsn reached_;
  uint64_t bytes_read_ = 0;
};

}  // namespace freshet::postgres
