#include "tests/support/throwaway_postgres.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kPrograms = "/usr/lib/postgresql/15/bin/";

uint16_t free_port() {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const bool bound = bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                     getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  close(probe);
  if (!bound) throw std::runtime_error("could not find a free port");
  return ntohs(address.sin_port);
}

void run_or_throw(slt::Command command) {
  const Finished done = run(std::move(command));
  if (done.status != 0)
    throw std::runtime_error("could not set up PostgreSQL (package postgresql-15):\n" + done.output);
}

Lines sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

// A superuser can run programs, so a password keeps other users of the machine out.
ThrowawayPostgres::ThrowawayPostgres() {
  std::random_device random;
  password_ = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
  write_file(folder_.path() / "password", password_);
  if (geteuid() == 0) run_or_throw({{"chown", "-R", "postgres:", folder_.path()}});
  run_or_throw(command("initdb", {"--no-sync", "--locale=C", "--encoding=UTF8", "--username=freshet",
                                  "--auth=scram-sha-256", "--pwfile=password", "data"}));
  start();
  write_file(folder_.path() / "setup.sql", fmt::format(R"(
    CREATE ROLE app LOGIN REPLICATION PASSWORD '{}';
    CREATE DATABASE freshet OWNER app;
    ALTER ROLE app SET DateStyle = 'SQL, DMY';
    ALTER ROLE app SET IntervalStyle = sql_standard;
    ALTER ROLE app SET TimeZone = 'Asia/Kolkata';
    ALTER ROLE app SET extra_float_digits = -5;
    ALTER ROLE app SET bytea_output = escape;
    ALTER ROLE app SET client_encoding = LATIN1;
    ALTER ROLE app SET standard_conforming_strings = off;)",
                                                       password_));
  run_or_throw({{"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", folder_.path() / "setup.sql",
                 fmt::format("host=127.0.0.1 hostaddr=127.0.0.1 port={} user=freshet dbname=postgres", port_)},
                {"PGPASSWORD=" + password_}});
}

ThrowawayPostgres::~ThrowawayPostgres() {
  if (!process_) return;
  process_->signal(SIGQUIT);  // SIGKILL would leave its shared memory behind.
  process_->wait(30s);
}

slt::Command ThrowawayPostgres::command(const std::string& program, const Lines& arguments) const {
  Lines words = {"env", "-C", folder_.path()};
  if (geteuid() == 0) {  // PostgreSQL refuses to run as root.
    words.insert(words.end(),
                 {"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups", "--pdeathsig=QUIT"});
  }
  words.push_back(std::string(kPrograms) + program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return {words};
}

void ThrowawayPostgres::start(const Lines& settings) {
  const fs::path log = folder_.path() / "log";
  const auto logged = [&](std::string_view text) { return slt::read_file(log).find(text) != std::string::npos; };
  do {
    port_ = free_port();
    Lines arguments = {"-D", "data", "-h", "127.0.0.1", "-k", "", "-p", std::to_string(port_)};
    arguments.insert(arguments.end(), {"--wal_level=logical", "--wal_sender_timeout=1s", "--fsync=off",
                                       "--autovacuum=off", "--shared_buffers=32MB", "--timezone=UTC"});
    for (const std::string& setting : settings) arguments.push_back("--" + setting);
    process_.emplace(command("postgres", arguments), log);
    eventually([&] { return logged("ready to accept connections") || process_->wait(0ms); });
  } while (logged("Address already in use"));
  if (!logged("ready to accept connections"))
    throw std::runtime_error("PostgreSQL did not start:\n" + slt::read_file(log));
  relay_.aim(port_);
}

void ThrowawayPostgres::stop() { end(SIGINT); }

void ThrowawayPostgres::crash() { end(SIGQUIT); }

void ThrowawayPostgres::end(int signal) {
  relay_.aim(0);
  process_->signal(signal);
  if (!process_->wait(30s)) throw std::runtime_error("PostgreSQL did not stop");
  process_.reset();
}

std::string ThrowawayPostgres::dsn() const {
  return fmt::format("host=127.0.0.1 hostaddr=127.0.0.1 port={} dbname=freshet user=app password={}", relay_.port(),
                     password_);
}

SqlClient ThrowawayPostgres::connect() const {
  setenv("PGPASSWORD", password_.c_str(), 1);
  SqlClient client(port_);
  unsetenv("PGPASSWORD");
  query(client, "SET ROLE app");
  return client;
}

void PostgresTest::start_postgres(const Lines& settings) {
  postgres_.start(settings);
  remote_ = postgres_.connect();
}

std::string PostgresTest::from(const std::string& table) const {
  return fmt::format(" WITH (connector = 'postgres-cdc', dsn = '{}', table = '{}')", postgres_.dsn(), table);
}

std::string PostgresTest::into(const std::string& table, const std::string& more_options) const {
  return fmt::format(" WITH (connector = 'postgres', dsn = '{}', table = '{}'{}{})", postgres_.dsn(), table,
                     more_options.empty() ? "" : ", ", more_options);
}

::testing::AssertionResult PostgresTest::agree(const std::string& here, const std::string& there) {
  Lines ours;
  Lines theirs;
  const auto same = [&] {
    ours = sorted(query(here));
    theirs = sorted(remote(there.empty() ? here : there));
    return ours == theirs;
  };
  if (eventually(same)) return ::testing::AssertionSuccess();
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  return ::testing::AssertionFailure() << fmt::format(
             "{} rows here and {} in PostgreSQL, of which the first that differ are\n{:.500}\n{:.500}\n{}", ours.size(),
             theirs.size(), our == ours.end() ? "" : *our, their == theirs.end() ? "" : *their, server_.log());
}

::testing::AssertionResult PostgresTest::shows(const std::string& sql, std::string_view part) {
  std::string result;
  eventually([&] { return bool(contains(result = fmt::format("{}", fmt::join(query(sql), "\n")), part)); });
  return contains(result, part);
}

std::string PostgresTest::refusal(const std::string& sql) {
  const slt::Reply reply = client_->execute(sql);
  if (!reply.error) return "it was accepted";
  EXPECT_FALSE(contains(reply.error->report, postgres_.password()));
  return reply.error->code + " " + reply.error->report;
}

const std::string kTypedColumns = R"((
  id INT PRIMARY KEY, b BOOLEAN, i2 SMALLINT, i8 BIGINT, f4 REAL, f8 DOUBLE PRECISION, n NUMERIC, n2 NUMERIC(12,3), t TEXT,
  v VARCHAR(8), c CHAR(4), d DATE, tm TIME, ts TIMESTAMP, tz TIMESTAMPTZ, iv INTERVAL, raw BYTEA, u UUID, j JSON, jb JSONB,
  ints INT[], texts TEXT[]))";

const std::string kTypedRows = R"(INSERT INTO typed VALUES
  (1, true, -32768, 9223372036854775807, 1.1754944e-38, 0.30000000000000004, 12345678901234567890.123456789012345678, -1.5,
   E'tab\t line\n return\r \\N \\. é € 𝄞', '', 'ab', '2024-02-03', '23:59:59.999999', '1972-01-02 03:04:05.678901',
   '2021-03-14 02:30:00-08', '-1 year 2 months -3 days 04:05:06.7', '\x005cff0a', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
   '{"b": 1,  "a": "\\"}', '{"b": [1.50, null], "a": "é"}', '{1,NULL,3}', '{"a,b","",NULL,"NULL","q\"\\"}'),
  (2, false, 0, 0, 'NaN', '-Infinity', 1.000, 0, '\N', 'NULL', '', 'infinity', '00:00', '-infinity', 'infinity',
   '-1 day -01:00', '', NULL, 'null', 'null', '{}', '{}');
  INSERT INTO typed (id) VALUES (3))";

}  // namespace freshet::testing
