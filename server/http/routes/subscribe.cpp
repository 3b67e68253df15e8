// GET /v1/subscribe/NAME is a SUBSCRIBE whose rows are the messages of a WebSocket.

#include <fmt/format.h>

#include "formats/json/json_writer.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "server/http/routes/sql_text.h"
#include "server/http/websocket.h"

namespace freshet::http {
namespace {

class Subscriber final : public RouteClient {
 public:
  explicit Subscriber(WebSocket& socket) : socket_(socket) {}

  void begin_subscription() override {}

  void describe(const ResultColumns& all, const Formats& /*formats*/) override {
    const auto columns = std::span(all).subspan(kOwnColumns);
    Schema schema;
    for (const ResultColumn& column : columns) schema.push_back({column.name, column.type});
    writer_.emplace(schema);
    message_ = R"({"type":"columns","columns":)";
    append_columns(message_, columns);
    send();
  }

  void rows(const Batch& batch, const Formats& /*formats*/) override {
    const Batch values{batch.size, {batch.columns.begin() + kOwnColumns, batch.columns.end()}};
    for (size_t row = 0; row < batch.size; ++row) {
      const int64_t epoch = batch.columns[0].as<int64_t>()[row];
      const int64_t diff = batch.columns[1].as<int64_t>()[row];
      message_.clear();
      fmt::format_to(std::back_inserter(message_), R"({{"type":"{}","epoch":{})", diff == 0 ? "progress" : "change",
                     epoch);
      if (diff != 0) {
        fmt::format_to(std::back_inserter(message_), R"(,"diff":{},"row":)", diff);
        writer_->append_row(message_, values, row);
      }
      send();
    }
    keep_in_touch();  // A busy subscription never waits.
  }

  void notice(const Notice& notice) override {
    message_ = R"({"type":"notice","notice":)";
    append_notice(message_, notice);
    send();
  }

  void keep_in_touch() override { socket_.keep_in_touch(); }

  void end(const Refusal& reason) {
    message_ = R"({"type":"error","error":)";
    append_error(message_, reason);
    send();
    using enum WebSocket::Ending;
    socket_.close(reason.status == Status::ServiceUnavailable    ? GoingAway
                  : reason.status == Status::InternalServerError ? ServerError
                                                                 : Refused,
                  reason.code);
  }

 private:
  static constexpr size_t kOwnColumns = 2;  // The epoch and the diff.

  void send() { socket_.send(message_ += '}'); }

  WebSocket& socket_;
  std::optional<JsonWriter> writer_;
  std::string message_;
};

std::string statement_of(const Exchange& exchange) {
  std::vector<std::string> options;
  for (const Parameter& option : exchange.request.parameters()) options.push_back(option_in_sql(option, " = "));
  const std::string statement = "SUBSCRIBE " + relation_in_sql(exchange.tail);
  return options.empty() ? statement : fmt::format("{} WITH ({})", statement, fmt::join(options, ", "));
}

}  // namespace

// A browser shows a script nothing of a refused upgrade, so all errors after the login are messages.
void serve_subscription(Exchange& exchange) {
  WebSocket socket(exchange);
  Subscriber subscriber(socket);
  try {
    const RequestSession session(exchange, subscriber);
    const Lookout::Watch watch(exchange.service.lookout, exchange.link.socket, Lookout::Event::InputOrDeparture,
                               [&] { session->wake(); });
    session->execute(statement_of(exchange));
  } catch (...) {
    exchange.admission.reset();  // Before the client hears of the end and comes again.
    subscriber.end(exchange.current_refusal());
  }
}

}  // namespace freshet::http
