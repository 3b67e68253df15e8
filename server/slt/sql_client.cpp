#include "server/slt/sql_client.h"

#include <fmt/format.h>
#include <libpq-fe.h>

#include <stdexcept>
#include <utility>

#include "common/sqlstate.h"

namespace freshet::slt {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

// Spelled out, so that no PG* variable can send a test elsewhere.
PGconn* connect(uint16_t port, std::string_view user) {
  return PQconnectdb(fmt::format("host=127.0.0.1 hostaddr=127.0.0.1 port={} user={} dbname=freshet "
                                 "sslmode=disable gssencmode=disable client_encoding=UTF8 connect_timeout=60",
                                 port, user)
                         .c_str());
}

// An error without a SQLSTATE is libpq's own.
SqlError error_of(const PGresult* result) {
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const char* report = PQresultErrorMessage(result);
  return {std::string(code != nullptr ? code : sqlstate::kConnectionFailure), message != nullptr ? message : report,
          report};
}

std::vector<Row> rows_of(const PGresult* result) {
  std::vector<Row> rows(PQntuples(result), Row(PQnfields(result)));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column) {
      if (PQgetisnull(result, row, column) == 0) rows[row][column] = PQgetvalue(result, row, column);
    }
  }
  return rows;
}

}  // namespace

SqlClient::SqlClient(uint16_t port, std::string_view user) : connection_(connect(port, user), PQfinish) {
  if (!connected()) throw std::runtime_error(PQerrorMessage(handle()));
  const auto keep = [](void* notices, const char* text) {
    static_cast<std::vector<std::string>*>(notices)->emplace_back(text);
  };
  PQsetNoticeProcessor(handle(), keep, notices_.get());
}

bool SqlClient::connected() const { return PQstatus(handle()) == CONNECTION_OK; }

bool SqlClient::in_transaction() const { return PQtransactionStatus(handle()) != PQTRANS_IDLE; }

Reply SqlClient::execute(const std::string& sql, std::string_view input) {
  Reply reply;
  bool answered = false;
  bool copied_out = false;
  const bool sent = PQsendQuery(handle(), sql.c_str()) == 1;
  while (sent && connected()) {
    const Result result(PQgetResult(handle()), PQclear);
    if (!result) break;
    const ExecStatusType status = PQresultStatus(result.get());
    answered = status != PGRES_COPY_IN && status != PGRES_COPY_OUT;
    if (status == PGRES_COPY_IN) {
      send_copy_input(input);
    } else if (status == PGRES_COPY_OUT) {
      reply = {.columns = 1, .rows = receive_copy_output()};
    } else if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) {
      if (!reply.error) reply = {.error = error_of(result.get())};
    } else {
      if (!copied_out) reply = {.columns = static_cast<size_t>(PQnfields(result.get())), .rows = rows_of(result.get())};
      reply.tag = PQcmdStatus(result.get());
    }
    copied_out = status == PGRES_COPY_OUT;
  }
  if (!reply.error && (!answered || !connected())) {
    const std::string problem = PQerrorMessage(handle());
    reply = {.error = SqlError{std::string(sqlstate::kConnectionFailure), problem, problem}};
  }
  reply.notices = std::exchange(*notices_, {});
  return reply;
}

void SqlClient::send_copy_input(std::string_view input) {
  constexpr size_t kPieceBytes = size_t{64} << 10;
  while (!input.empty()) {
    const std::string_view piece = input.substr(0, kPieceBytes);
    if (PQputCopyData(handle(), piece.data(), static_cast<int>(piece.size())) != 1) break;
    input.remove_prefix(piece.size());
  }
  // Reading is how libpq learns that a connection which takes no more is gone.
  if (PQputCopyEnd(handle(), input.empty() ? nullptr : "could not send the data") != 1) PQconsumeInput(handle());
}

std::vector<Row> SqlClient::receive_copy_output() {
  std::vector<Row> rows;
  char* data = nullptr;
  for (int size = 0; (size = PQgetCopyData(handle(), &data, /*async=*/0)) > 0; PQfreemem(data)) {
    rows.push_back({std::string(data, size - (data[size - 1] == '\n' ? 1 : 0))});
  }
  return rows;
}

}  // namespace freshet::slt
