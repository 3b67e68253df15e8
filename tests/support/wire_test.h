#pragma once

#include <cstdlib>
#include <memory>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"

namespace freshet::testing {

inline const std::string kSync = message('S');
inline const std::string kFlush = message('H');

/// Has a raw connection, and the table t (id INT PRIMARY KEY, name TEXT) with the ids 1 to 3.
///
/// With FRESHET_TEST_POSTGRES_PORT, these tests run against a PostgreSQL on 127.0.0.1 instead, which is where their
/// expectations come from. They log in as PGUSER to PGDATABASE with no password, and replace the schema wire_test.
class WireTest : public ServerTest {
 protected:
  void SetUp() override {
    if (!against_postgres()) start();
    raw_ = connect();
    const std::string answer =
        ask("DROP SCHEMA IF EXISTS wire_test CASCADE; CREATE SCHEMA wire_test;"
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)");
    ASSERT_TRUE(answer.ends_with("C(INSERT 0 3) Z(I)")) << answer;
  }

  void TearDown() override {
    raw_.reset();
    if (!against_postgres()) ServerTest::TearDown();
  }

  static int postgres_port() { return setting("FRESHET_TEST_POSTGRES_PORT", 0); }
  static bool against_postgres() { return postgres_port() != 0; }
  uint16_t port() const { return against_postgres() ? postgres_port() : server_.port(); }

  std::unique_ptr<RawClient> connect(std::string parameters = {}) const {
    parameters += terminated("search_path") + terminated("wire_test");
    for (const auto& [name, variable] : {std::pair("user", "PGUSER"), std::pair("database", "PGDATABASE")}) {
      const char* value = std::getenv(variable);
      if (against_postgres() && value != nullptr) parameters += terminated(name) + terminated(value);
    }
    auto raw = std::make_unique<RawClient>(port());
    raw->log_in(parameters);
    return raw;
  }

  /// The transcript of the answer to some messages, up to one of the type `last`.
  std::string exchange(const std::string& messages, char last = 'Z') {
    raw_->send(messages);
    return raw_->transcript_until(last);
  }

  std::string ask(std::string_view sql) { return exchange(message('Q', terminated(sql))); }

  static std::string ask(RawClient& raw, std::string_view sql) {
    raw.send(message('Q', terminated(sql)));
    return raw.transcript_until('Z');
  }

  /// The first value of the last row of a query that must succeed.
  static std::string value(RawClient& raw, std::string_view sql) {
    const std::string answer = ask(raw, sql);
    if (answer.find("E[") != std::string::npos || answer.find(" D(") == std::string::npos) return answer;
    return raw.body('D').substr(sizeof(int16_t) + sizeof(int32_t));
  }

  std::string value(std::string_view sql) { return value(*raw_, sql); }

  /// Parse, Bind and Execute, with no names.
  static std::string unnamed(std::string_view sql, std::vector<std::optional<std::string>> values = {}) {
    return parse_message("", sql) + bind_message({.values = std::move(values)}) + execute_message();
  }

  std::unique_ptr<RawClient> raw_;
};

}  // namespace freshet::testing
