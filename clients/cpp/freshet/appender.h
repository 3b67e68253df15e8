#pragma once

#include <array>

#include "freshet/connection.h"

namespace freshet::client {

/// Adds rows to a stream or table in batches. Each batch is one COPY, which commits whole or not at all.
template <class... Columns>
class Appender {
 public:
  static constexpr size_t kDefaultBatchRows = 10'000;

  /// `relation` and `columns` are names as in SQL. With no `columns`, a row has all of the relation's.
  Appender(Connection& connection, std::string_view relation, const std::vector<std::string>& columns = {},
           size_t batch_rows = kDefaultBatchRows)
      : connection_(connection), relation_(quoted_name(relation)), batch_rows_(batch_rows) {
    for (const std::string& column : columns) columns_.push_back(quoted_name(column));
  }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  /// Does not flush, since it could not throw. The connection's notice handler hears of rows that are lost.
  ~Appender() {
    if (rows_.empty()) return;
    connection_.handle().process_notice("WARNING:  " + std::to_string(rows_.size()) + " rows for " + relation_ +
                                        " were never flushed\n");
  }

  /// Flushes when the batch is full.
  void append(const Columns&... values) {
    rows_.push_back({to_text(values)...});
    if (rows_.size() >= batch_rows_) flush();
  }

  /// Returns once the rows are committed. If it throws they are still pending, to be flushed again or discarded; after
  /// pqxx::in_doubt_error they may have been committed too.
  void flush() {
    if (rows_.empty()) return;
    pqxx::work transaction(connection_.handle());
    pqxx::stream_to copy(transaction, relation_, columns_);
    const auto pointers = [](const auto&... texts) { return std::tuple(texts ? texts->c_str() : nullptr...); };
    for (const auto& row : rows_) copy << std::apply(pointers, row);
    copy.complete();
    transaction.commit();
    rows_.clear();
  }

  size_t pending() const { return rows_.size(); }
  void discard() { rows_.clear(); }

 private:
  Connection& connection_;
  std::string relation_;
  std::vector<std::string> columns_;
  size_t batch_rows_;
  std::vector<std::array<Text, sizeof...(Columns)>> rows_;
};

}  // namespace freshet::client
