#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct pg_conn;

namespace freshet::slt {

/// Values in PostgreSQL's text form. An empty optional is NULL.
using Row = std::vector<std::optional<std::string>>;

struct SqlError {
  std::string code;
  std::string message;
  std::string report;  ///< All of it, as psql would print it.
};

/// The answer to the last statement of a query, or to the first that failed. COPY TO gives a column of lines.
struct Reply {
  size_t columns = 0;
  std::vector<Row> rows;
  std::string tag;
  std::optional<SqlError> error;
  std::vector<std::string> notices;
};

/// A libpq connection to a server on 127.0.0.1.
class SqlClient {
 public:
  /// `user` is a plain word. Throws if it cannot connect.
  explicit SqlClient(uint16_t port, std::string_view user = "freshet");

  /// `input` feeds a COPY FROM STDIN. A lost connection is an error in the reply, like any other.
  Reply execute(const std::string& sql, std::string_view input = {});

  bool connected() const;
  bool in_transaction() const;
  pg_conn* handle() const { return connection_.get(); }

 private:
  void send_copy_input(std::string_view input);
  std::vector<Row> receive_copy_output();

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::unique_ptr<std::vector<std::string>> notices_ = std::make_unique<std::vector<std::string>>();
};

}  // namespace freshet::slt
