#pragma once

#include <functional>

#include "freshet/address.h"
#include "freshet/values.h"

namespace freshet::client {

/// Takes the server's notices and warnings, such as those about late rows. It must not throw.
using NoticeHandler = std::function<void(const std::string&)>;

void print_notice(const std::string& notice);

/// A session in which each statement commits by itself. Failures are libpqxx's exceptions. After a
/// pqxx::broken_connection, the next statement opens a new session. One thread at a time uses it.
class Connection {
 public:
  explicit Connection(const Address& address = {}, NoticeHandler on_notice = print_notice);

  /// `arguments` are the values of $1, $2 and so on. Returns the number of rows that the statement changed.
  template <class... Arguments>
  size_t execute(const std::string& sql, const Arguments&... arguments) {
    return run(sql, {to_text(arguments)...}).affected_rows();
  }

  /// `for (auto [name, total] : db.query<std::string, int64_t>("SELECT name, total FROM v WHERE total > $1", 10))`
  template <class... Columns, class... Arguments>
  std::vector<std::tuple<Columns...>> query(const std::string& sql, const Arguments&... arguments) {
    std::vector<std::tuple<Columns...>> rows;
    for (const pqxx::row& row : run(sql, {to_text(arguments)...})) rows.push_back(as<Columns...>(row_of(row)));
    return rows;
  }

  /// For a query that gives exactly one row, of one column.
  template <class T, class... Arguments>
  T value(const std::string& sql, const Arguments&... arguments) {
    auto rows = query<T>(sql, arguments...);
    if (rows.size() != 1) throw pqxx::unexpected_rows("the query gave " + std::to_string(rows.size()) + " rows, not 1");
    return std::get<0>(std::move(rows.front()));
  }

  /// For transactions, and all else that libpqxx offers.
  pqxx::connection& handle();

 private:
  class Listener : public pqxx::errorhandler {
   public:
    Listener(pqxx::connection& connection, NoticeHandler handler)
        : errorhandler(connection), handler_(std::move(handler)) {}

    bool operator()(const char* notice) noexcept override;

   private:
    NoticeHandler handler_;
  };

  pqxx::result run(const std::string& sql, const Row& arguments);

  pqxx::connection connection_;
  Listener listener_;
};

}  // namespace freshet::client
