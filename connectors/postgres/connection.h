#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

struct pg_conn;

namespace freshet::postgres {

using Instant = std::chrono::steady_clock::time_point;
inline Instant from_now(std::chrono::milliseconds wait = {}) { return std::chrono::steady_clock::now() + wait; }

/// Values as text. NULL is empty.
using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

struct Address {
  std::string dsn;
  std::string application = "freshet";  ///< What pg_stat_activity shows.
};

/// A libpq connection whose values have the text forms that Freshet reads and writes. Once `stop` is requested its
/// socket is shut down, so that every call throws, even one that is blocked. Errors never show the password.
class Connection {
 public:
  enum class Mode { Sql, Replication };

  Connection(const Address& address, Mode mode, std::stop_token stop);
  Connection(const Connection&) = delete;

  /// The rows of the last statement. Gives up after Connector::kConnectTimeout.
  Rows query(const std::string& sql);

  /// The same in two halves, for what may take long. The second gives none if the answer has not come by the deadline,
  /// and no rows if a COPY has begun.
  void send(const std::string& sql);
  std::optional<Rows> receive(Instant deadline);

  bool copying() const { return copying_; }

  /// Valid until the next call. None at the deadline, or when the COPY has ended.
  std::optional<std::string_view> read_copy(Instant deadline);
  void write_copy(std::string_view message);

  /// Ends this role's other sessions of the same application name. The server may not have noticed that their client is
  /// gone, and they would keep their slots and locks.
  void end_predecessors();

  /// Shuts the socket down. Any thread may call it.
  void sever() const;

  pg_conn* handle() const { return handle_.get(); }

 private:
  /// A second descriptor of the socket, since libpq closes its own at any time and the number is then reused.
  struct Socket {
    ~Socket();
    int descriptor = -1;
  };

  void connect(const Address& address, Mode mode, const std::stop_token& stop);
  Rows await();
  bool read_more(Instant deadline);
  [[noreturn]] void fail();

  Socket socket_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::unique_ptr<char, void (*)(void*)> message_;
  bool copying_ = false;

  // What has come of the answer so far.
  Rows rows_;
  std::optional<Error> error_;
};

std::string quoted_name(std::string_view name);
std::string quoted_text(std::string_view text);

/// libpq's or the server's report as an error of one line.
Error remote_error(std::string_view code, std::string_view report);

}  // namespace freshet::postgres
