#pragma once

#include <fmt/format.h>

#include "connectors/kafka/testing/mock_kafka.h"
#include "tests/support/harness.h"

namespace freshet::testing {

/// A server, and a mock of Kafka that has no topics yet.
class KafkaTest : public ServerTest {
 protected:
  /// A WITH clause for the topic. `more` is a list of further options.
  std::string with(std::string_view topic, std::string_view more = {}) const {
    return fmt::format(" WITH (connector = 'kafka', brokers = '{}', topic = '{}'{}{})", kafka_.brokers(), topic,
                       more.empty() ? "" : ", ", more);
  }

  /// Whether the query comes to give these rows.
  ::testing::AssertionResult becomes(const std::string& sql, const Lines& wanted) {
    Lines got;
    if (eventually([&] { return (got = query(sql)) == wanted; })) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << sql << " gives " << ::testing::PrintToString(got) << "\n" << server_.log();
  }

  /// All that a statement which must fail is told, after its SQLSTATE.
  std::string refusal(const std::string& sql) {
    const slt::Reply reply = client_->execute(sql);
    return reply.error ? reply.error->code + " " + reply.error->report : "ok";
  }

  void crash_and_restart() {
    client_.reset();
    server_.kill();
    start();
  }

  /// {"n": first} and so on, up to and with `last`.
  static Lines numbered(int first, int last) {
    Lines values;
    for (int n = first; n <= last; ++n) values.push_back(fmt::format(R"({{"n": {}}})", n));
    return values;
  }

  MockKafka kafka_;
};

}  // namespace freshet::testing
