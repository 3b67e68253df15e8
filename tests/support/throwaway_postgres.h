#pragma once

#include "tests/support/harness.h"
#include "tests/support/relay.h"

namespace freshet::testing {

/// Debian's PostgreSQL on loopback, in a temporary folder. The role `app` owns the database and may replicate, but is
/// no superuser, and its settings print values in ways that Freshet cannot read.
class ThrowawayPostgres {
 public:
  ThrowawayPostgres();
  ~ThrowawayPostgres();

  /// `settings` are NAME=value.
  void start(const Lines& settings = {});
  void stop();
  void crash();

  /// For `app`, through a relay, and so the same after a restart.
  std::string dsn() const;
  const std::string& password() const { return password_; }
  Relay& relay() { return relay_; }

  /// A superuser with ordinary settings, in the role `app`. No other thread may read the environment meanwhile.
  SqlClient connect() const;

 private:
  slt::Command command(const std::string& program, const Lines& arguments) const;
  void end(int signal);

  TempFolder folder_;
  std::string password_;
  std::optional<slt::Process> process_;
  uint16_t port_ = 0;
  Relay relay_{0};
};

/// Has a running PostgreSQL beside the server.
class PostgresTest : public ServerTest {
 protected:
  Lines remote(const std::string& sql) { return testing::query(*remote_, sql); }
  void start_postgres(const Lines& settings = {});

  /// The WITH clauses for a table in PostgreSQL.
  std::string from(const std::string& table) const;
  std::string into(const std::string& table, const std::string& more_options = "") const;

  /// Whether the queries come to give the same rows here and in PostgreSQL, in any order. The second defaults to the
  /// first.
  ::testing::AssertionResult agree(const std::string& here, const std::string& there = "");

  /// Whether some value of a query's result here comes to contain `part`.
  ::testing::AssertionResult shows(const std::string& sql, std::string_view part);

  /// The SQLSTATE and the whole report of a statement that must fail without showing the password.
  std::string refusal(const std::string& sql);

  ThrowawayPostgres postgres_;
  std::optional<SqlClient> remote_ = postgres_.connect();
};

/// Columns of every kind of type, and an INSERT of awkward values into a table `typed` that has them.
extern const std::string kTypedColumns;
extern const std::string kTypedRows;

}  // namespace freshet::testing
