// POST /v1/sql answers {"results": [...], "notices": [...]}, with "error" at the end if a statement fails.

#include "formats/json/json_writer.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "server/http/routes/sql_request.h"

namespace freshet::http {
namespace {

/// Can end the document as valid JSON at any point between two rows.
class Results final : public RouteClient {
 public:
  explicit Results(Response& response) : response_(response) { out_ = R"({"results":[)"; }

  void describe(const ResultColumns& columns, const Formats& /*formats*/) override {
    begin_result();
    out_ += R"("columns":)";
    append_columns(out_, columns);
    out_ += R"(,"rows":[)";
    rows_ = 0;
  }

  void rows(const Batch& batch, const Formats& /*formats*/) override {
    for (size_t row = 0; row < batch.size; ++row) {
      row_ = rows_ == 0 ? "[" : ",[";
      for (size_t column = 0; column < batch.columns.size(); ++column) {
        if (column > 0) row_ += ',';
        JsonWriter::append_value(row_, batch, column, row);
      }
      out_.append(row_) += ']';
      ++*rows_;
      response_.send_if_large();
    }
  }

  void complete(std::string_view tag) override {
    if (std::exchange(rows_, std::nullopt)) {
      out_ += "],";
    } else {
      begin_result();
    }
    out_ += R"("command":)";
    append_string(out_, tag);
    out_ += '}';
    response_.send_if_large();
  }

  void finish(const std::optional<Refusal>& failure, std::string_view sql) {
    if (rows_) out_ += "]}";
    out_ += R"(],"notices":)" + notices();
    if (failure) {
      response_.status = failure->status;
      response_.headers = failure->headers;
      out_ += R"(,"error":)";
      append_error(out_, *failure, sql);
    }
    out_ += "}\n";
  }

 private:
  void begin_result() { out_ += std::exchange(has_results_, true) ? ",{" : "{"; }

  Response& response_;
  std::string& out_ = response_.body;
  std::string row_;               // Made apart, since printing a value may throw.
  std::optional<uint64_t> rows_;  // Of the result whose rows are being written.
  bool has_results_ = false;
};

void run_with_parameters(const RequestSession& session, const SqlRequest& request, Results& results) {
  session->parse("", request.sql(), {});
  const Session::Description statement = session->describe_statement("");
  const std::vector<std::optional<std::string>> texts = request.arguments(statement.parameters);
  session->bind("", "", std::vector<std::optional<std::string_view>>(texts.begin(), texts.end()), {}, {});
  if (statement.columns != nullptr) results.describe(*statement.columns, {});
  session->execute_portal("", std::nullopt, [] { return true; });
  session->sync();
}

void run(const RequestSession& session, const SqlRequest& request, Results& results) {
  if (request.has_parameters()) {
    run_with_parameters(session, request, results);
  } else if (session->execute(request.sql()) == Session::Progress::NoStatement) {
    throw Error(sqlstate::kSyntaxError, "the body holds no statement")
        .with_hint("curl -d drops the line ends of a file, so that one comment may hide all: use --data-binary.");
  }
  if (session->status() == TransactionStatus::Idle) return;
  throw Error(sqlstate::kActiveSqlTransaction, "the request ends inside a transaction, which is rolled back")
      .with_hint("A session lasts for one request, so BEGIN and COMMIT must be in the same.");
}

}  // namespace

void serve_sql(Exchange& exchange) {
  Results results(exchange.response);
  const RequestSession session(exchange, results);
  for (const auto& [name, value] : exchange.request.parameters()) session->set_default(name, value.value_or(""));
  const SqlRequest request(exchange.body.read_all());

  const Lookout::Watch watch(exchange.service.lookout, exchange.link.socket, Lookout::Event::Departure,
                             [&] { session->cancel(); });
  std::optional<Refusal> failure;
  try {
    run(session, request, results);
  } catch (...) {
    failure = exchange.current_refusal();
  }
  results.finish(failure, request.sql());
}

}  // namespace freshet::http
