#pragma once

// The far ends of the webhook and file sinks.

#include <map>
#include <mutex>

#include "connectors/http/testing/mock_http_server.h"
#include "tests/support/harness.h"

namespace freshet::testing {

/// Takes the requests of one sink as a careful receiver does, once for each idempotency key. It fails the test if a key
/// comes again with another body, or a new key comes out of order.
class WebhookReceiver {
 public:
  using Request = MockHttpServer::Request;
  using Response = MockHttpServer::Response;

  std::string url() const { return server_.url(); }
  uint16_t port() const { return server_.port(); }

  /// For all later requests. With a status outside 2xx they are not taken; with kHangUp they are, unknown to the
  /// sender.
  void answer(Response response);

  /// All, including those that were repeated or refused.
  std::vector<Request> requests() const;

  /// What it has taken, with values parted by spaces: "+1 a", "-1 a", and for an update "<1 a" and then ">1 b". No
  /// value may hold JSON's punctuation.
  Lines changes() const;

 private:
  Response receive(const Request& request);

  mutable std::mutex mutex_;
  Response response_;
  std::vector<Request> requests_;
  std::map<std::string, std::string> bodies_;  ///< By key.
  std::map<uint64_t, std::string> taken_;      ///< By position.
  MockHttpServer server_{[this](const Request& request) { return receive(request); }};
};

/// The visible files below a folder, in the order of their names.
std::vector<fs::path> published_files(const fs::path& root);

/// Their lines, each after the folders that it lies in: "k=1/a,b".
Lines published_lines(const fs::path& root);

/// The rows that remain after changes in the form of WebhookReceiver::changes(), sorted. Fails the test if a row is
/// taken away that is not there.
Lines fold(const Lines& changes);

Lines sorted(Lines lines);

/// Expects what `actual` gives to become `expected`.
#define EXPECT_SOON(actual, ...)                                       \
  do {                                                                 \
    const Lines expected_soon = __VA_ARGS__;                           \
    Lines seen_last;                                                   \
    eventually([&] { return (seen_last = actual) == expected_soon; }); \
    EXPECT_EQ(seen_last, expected_soon) << #actual;                    \
  } while (false)

/// Has a receiver and a folder for sinks to write to.
class SinkTest : public ServerTest {
 protected:
  /// `more` is further options, each after a comma.
  std::string webhook(const std::string& more = {}) const;
  std::string file(const std::string& more = {}) const;

  /// Columns of freshet.sinks for the sink k.
  Lines status(const std::string& columns);

  /// The SQLSTATE and the message of a statement's error.
  std::string refusal(const std::string& sql);

  void kill_and_restart(const Lines& flags = {});

  WebhookReceiver receiver_;
  TempFolder folder_;
  const fs::path out_ = folder_.path() / "out";
};

}  // namespace freshet::testing
