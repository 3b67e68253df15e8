#include "freshet/subscription.h"

#include <poll.h>

#include <algorithm>
#include <thread>

namespace freshet::client {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr size_t kFirstValueColumn = 2;

std::string first_line(std::string_view message) { return std::string(message.substr(0, message.find('\n'))); }

/// The epoch is too old, or still to come because this is another data folder.
bool cannot_resume(const pqxx::sql_error& error) { return error.sqlstate() == "72000" || error.sqlstate() == "22023"; }

/// The connection broke, the server ended it, or the subscription fell behind.
bool is_passing(const pqxx::sql_error& error) {
  const std::string& code = error.sqlstate();
  return code.empty() || code.starts_with("57P") || code == "54000" || code == "72000";
}

}  // namespace

/// A cursor over SUBSCRIBE. A FETCH waits for its first row, so it goes through a pipeline, which need not.
class Subscription::Cursor {
 public:
  Cursor(const Address& address, const NoticeHandler& on_notice)
      : connection_(address, on_notice), session_(connection_.handle()) {
    session_.exec("SET statement_timeout = 0");
  }

  void declare(const std::string& relation, const std::string& option) {
    session_.exec("DECLARE changes CURSOR WITH HOLD FOR SUBSCRIBE TO " + relation + " WITH (progress, " + option + ")");
    pipeline_.emplace(session_).retain(0);
  }

  std::optional<pqxx::result> fetch(Time deadline) {
    if (!fetch_) fetch_ = pipeline_->insert("FETCH 10000 FROM changes");
    for (pipeline_->resume(); !pipeline_->is_finished(*fetch_); pipeline_->resume()) {
      const auto left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now());
      if (left <= 0ms) return std::nullopt;
      // In slices, since bytes that TLS has already taken from the socket do not make it readable.
      pollfd socket{.fd = connection_.handle().sock(), .events = POLLIN};
      poll(&socket, 1, static_cast<int>(std::min(left, 100ms).count()));
    }
    return pipeline_->retrieve(*std::exchange(fetch_, std::nullopt));
  }

 private:
  Connection connection_;
  pqxx::nontransaction session_;
  std::optional<pqxx::pipeline> pipeline_;
  std::optional<pqxx::pipeline::query_id> fetch_;
};

Subscription::Subscription(Address address, std::string_view relation, SubscriptionOptions options)
    : address_(std::move(address)),
      relation_(quoted_name(relation)),
      options_(std::move(options)),
      epoch_(options_.after) {
  open();
}

Subscription::~Subscription() = default;

Update Subscription::next() {
  while (true) {
    if (std::optional<Update> update = next(1h)) return std::move(*update);
  }
}

std::optional<Update> Subscription::next(milliseconds patience) {
  const Time deadline = steady_clock::now() + std::min<milliseconds>(patience, std::chrono::years(100));
  while (ready_.empty()) {
    try {
      step(deadline);
    } catch (const pqxx::sql_error& error) {
      cursor_.reset();
      if (!is_passing(error)) throw;
      interrupt(error);
    } catch (const pqxx::failure& error) {
      interrupt(error);
    }
    if (ready_.empty() && steady_clock::now() >= deadline) return std::nullopt;
  }
  Update update = std::move(ready_.front());
  ready_.pop_front();
  return update;
}

void Subscription::step(Time deadline) {
  if (cursor_ == nullptr) {
    std::this_thread::sleep_until(std::min(next_attempt_, deadline));
    if (steady_clock::now() >= next_attempt_) open();
  } else if (const std::optional<pqxx::result> rows = cursor_->fetch(deadline)) {
    take(*rows);
  }
}

/// What had come of an epoch that was not whole is forgotten, since it comes again.
void Subscription::open() {
  auto cursor = std::make_unique<Cursor>(address_, options_.on_notice);
  unfinished_ = {.kind = epoch_ ? Update::Kind::Resumed : Update::Kind::Started};
  try {
    if (epoch_) cursor->declare(relation_, "after = " + std::to_string(*epoch_));
  } catch (const pqxx::sql_error& error) {
    if (!cannot_resume(error)) throw;
    unfinished_ = {.kind = Update::Kind::Restarted, .reason = first_line(error.what())};
  }
  if (unfinished_.kind != Update::Kind::Resumed) {
    cursor->declare(relation_, options_.snapshot ? "snapshot = true" : "snapshot = false");
  }
  cursor_ = std::move(cursor);
}

void Subscription::take(const pqxx::result& rows) {
  columns_.clear();
  for (pqxx::row::size_type i = kFirstValueColumn; i < rows.columns(); ++i) {
    columns_.push_back({rows.column_name(i), rows.column_type(i)});
  }
  for (const pqxx::row& row : rows) {
    if (const auto diff = row[1].as<int64_t>(); diff != 0) {
      unfinished_.changes.push_back({diff, row_of(row, kFirstValueColumn)});
      continue;
    }
    epoch_ = unfinished_.epoch = row[0].as<uint64_t>();
    ready_.push_back(std::exchange(unfinished_, {}));
    interrupted_ = false;
    pause_ = 0ms;
  }
}

void Subscription::interrupt(const std::exception& cause) {
  cursor_.reset();
  next_attempt_ = steady_clock::now() + pause_;
  pause_ = std::clamp(2 * pause_, 20ms, 2000ms);
  if (std::exchange(interrupted_, true)) return;
  ready_.push_back(
      {.kind = Update::Kind::Interrupted, .epoch = epoch_.value_or(0), .reason = first_line(cause.what())});
}

}  // namespace freshet::client
