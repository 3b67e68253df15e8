// Passwords, TLS and the limits on connections, with libpq as the client.

#include <fmt/core.h>
#include <libpq-fe.h>

#include <memory>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"

namespace freshet::testing {
namespace {

class Login {
 public:
  /// `more` is the rest of a connection string, whose items override earlier ones.
  Login(uint16_t port, const std::string& more)
      : connection_(PQconnectdb(fmt::format("host=localhost hostaddr=127.0.0.1 port={} user=freshet dbname=freshet "
                                            "passfile=/nonexistent sslmode=disable gssencmode=disable {}",
                                            port, more)
                                    .c_str()),
                    PQfinish) {}

  /// The first value of the result, or else the error, which may be that of the login.
  std::string ask(const std::string& sql = "SELECT current_user") const {
    if (PQstatus(handle()) != CONNECTION_OK) return PQerrorMessage(handle());
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(handle(), sql.c_str()), PQclear);
    return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : PQerrorMessage(handle());
  }

  PGconn* handle() const { return connection_.get(); }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

class Logins : public ::testing::Test {
 protected:
  void start(const Lines& flags = {}) {
    server_.flags = flags;
    server_.start();
  }

  Login log_in(const std::string& more = "") const { return {server_.port(), more}; }
  std::string who(const std::string& more) const { return log_in(more).ask(); }

  /// A certificate for localhost, as flags.
  Lines tls_flags(const std::string& name = "server") {
    const std::string certificate = folder_.path() / (name + ".crt");
    const std::string key = folder_.path() / (name + ".key");
    const Finished made = run({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-384",
                                "-sha384", "-nodes", "-subj", "/CN=localhost", "-out", certificate, "-keyout", key}});
    EXPECT_EQ(made.status, 0) << made.output;
    return {"--tls-cert", certificate, "--tls-key", key};
  }

  TempFolder folder_;
  slt::ThrowawayServer server_{kProgram};
};

constexpr std::string_view kFailed = "password authentication failed";
const std::string kTlsRequest = packet(int32(1234 << 16 | 5679));

TEST_F(Logins, NoPasswordIsAskedUntilOneIsSet) {
  start();
  const Login admin = log_in();
  ASSERT_EQ(admin.ask("CREATE USER ann; CREATE ROLE staff; CREATE USER root SUPERUSER"), "");
  EXPECT_EQ(who("user=ann"), "ann");
  EXPECT_EQ(who("user=stranger"), "freshet");
  EXPECT_TRUE(contains(who("user=staff"), "not permitted to log in"));

  ASSERT_EQ(admin.ask("ALTER ROLE freshet PASSWORD 'first secret'; ALTER ROLE ann PASSWORD 'I\u00adX secret'"), "");
  for (int restarts = 0; restarts < 3; ++restarts) {
    EXPECT_EQ(who("password='first secret'"), "freshet");
    EXPECT_EQ(who("user=ann password='\u2168 secret'"), "ann");
    for (const std::string user : {"freshet", "root", "staff", "stranger"}) {
      EXPECT_TRUE(
          contains(who("user=" + user + " password='IX secret'"), fmt::format("{} for user \"{}\"", kFailed, user)));
    }
    EXPECT_TRUE(contains(who("user=root"), "no password supplied"));
    restarts == 0 ? server_.kill() : server_.stop();
    start();
  }
}

TEST_F(Logins, AUserSetsItsOwnPasswordAsPsqlDoes) {
  server_.environment = {"FRESHET_PASSWORD=first"};
  start();
  ASSERT_EQ(log_in("password=first").ask("CREATE USER ann PASSWORD 'old'"), "");
  const Login ann = log_in("user=ann password=old");
  const std::unique_ptr<char, decltype(&PQfreemem)> hashed(PQencryptPasswordConn(ann.handle(), "new", "ann", nullptr),
                                                           PQfreemem);
  ASSERT_NE(hashed, nullptr) << PQerrorMessage(ann.handle());
  ASSERT_EQ(ann.ask(fmt::format("ALTER USER ann PASSWORD '{}'", hashed.get())), "");
  EXPECT_EQ(who("user=ann password=new"), "ann");
  EXPECT_TRUE(contains(who("user=ann password=old"), kFailed));
  EXPECT_TRUE(contains(who(fmt::format("user=ann password='{}'", hashed.get())), kFailed));
}

TEST_F(Logins, APasswordFileCountsOnlyAtFirstOrForAReset) {
  const std::string file = folder_.path() / "password";
  write_file(file, "from file\r\nsecond line\n");
  start({"--password-file", file});
  ASSERT_EQ(log_in("password='from file'").ask("ALTER ROLE freshet PASSWORD 'changed'"), "");
  server_.stop();
  start({"--password-file", file});
  EXPECT_EQ(who("password=changed"), "freshet");
  server_.stop();
  start({"--password-file", file, "--reset-password"});
  EXPECT_EQ(who("password='from file'"), "freshet");
}

TEST_F(Logins, NoPasswordIsLoggedStoredOrShown) {
  server_.environment = {"FRESHET_PASSWORD=hunter1"};
  start();
  const Login admin = log_in("password=hunter1");
  const std::string create = "CREATE USER ann PASSWORD 'hunter2'; ";
  EXPECT_TRUE(contains(admin.ask(create + "SELECT string_agg(query, '') FROM pg_stat_activity"), "CREATE USER"));
  std::string seen = admin.ask("ALTER USER ann PASSWORD 'hunter2'; SELECT string_agg(query, '') FROM pg_stat_activity");
  EXPECT_TRUE(contains(who("user=ann password=hunter3"), kFailed));
  EXPECT_TRUE(contains(who("user=hunter4 password=ann"), kFailed));
  server_.stop();
  EXPECT_TRUE(contains(server_.log(), "reason=\"wrong password\" role=ann"));
  seen += server_.log();
  for (const auto& entry : fs::recursive_directory_iterator(server_.data())) {
    if (entry.is_regular_file()) seen += slt::read_file(entry);
  }
  EXPECT_EQ(seen.find("hunter"), std::string::npos);
}

TEST_F(Logins, ATenantCannotBecomeAnotherRole) {
  start();
  const Login admin = log_in();
  ASSERT_EQ(admin.ask("CREATE USER ann; CREATE USER bob"), "");
  EXPECT_TRUE(contains(who("user=ann options=-crole=freshet"), "permission denied"));
  EXPECT_TRUE(contains(who("user=ann options=-csession_authorization=freshet"), "permission denied"));
  const Login ann = log_in("user=ann");
  for (const char* sql :
       {"SET ROLE bob", "SET SESSION AUTHORIZATION bob", "SELECT set_config('role', 'freshet', false)",
        "SELECT set_config('session_authorization', 'freshet', false)"}) {
    EXPECT_TRUE(contains(ann.ask(sql), "permission denied")) << sql;
  }
  ASSERT_EQ(admin.ask("ALTER ROLE ann RENAME TO anna; CREATE ROLE ann SUPERUSER"), "");
  EXPECT_EQ(ann.ask(), "anna");
  ASSERT_EQ(admin.ask("DROP ROLE anna; CREATE ROLE anna SUPERUSER"), "");
  EXPECT_TRUE(contains(ann.ask(), "has been dropped"));

  ASSERT_EQ(admin.ask("REVOKE CONNECT ON DATABASE freshet FROM PUBLIC"), "");
  EXPECT_TRUE(contains(who("user=bob dbname=other"), "permission denied for database"));
}

TEST_F(Logins, AreLimitedForARoleAndKeepRoomForSuperusers) {
  start({"--max-connections", "7"});
  const Login admin = log_in();
  ASSERT_EQ(admin.ask("CREATE USER ann CONNECTION LIMIT 1; CREATE USER bob"), "");
  std::vector<Login> seated;
  const auto seat = [&](const std::string& user) { return seated.emplace_back(log_in("user=" + user)).ask(); };
  EXPECT_EQ(seat("ann"), "ann");
  EXPECT_TRUE(contains(seat("ann"), "too many connections for role \"ann\""));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(seat("bob"), "bob");
  EXPECT_TRUE(contains(seat("bob"), "reserved for superusers"));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(seat("freshet"), "freshet");
  EXPECT_TRUE(contains(seat("freshet"), "too many clients"));
  seated.clear();
  EXPECT_TRUE(eventually([&] { return who("user=ann") == "ann"; }));
}

TEST_F(Logins, MustBeShortAndPrompt) {
  server_.environment = {"FRESHET_PASSWORD=first"};
  Lines flags = tls_flags();
  flags.insert(flags.end(), {"--startup-timeout", "1"});
  start(flags);
  const std::pair<std::string, std::string> cases[] = {
      {"", "RE[08006]$"},
      {"p" + int32(1 << 20), "RE[08P01]$"},
      {message('Q', terminated("SELECT 1")), "RE[08P01]$"},
      {message('p', terminated("first")), "RE[08P01]$"},
  };
  for (const auto& [answer, expected] : cases) {
    RawClient raw(server_.port());
    raw.send(login_packet() + answer);
    EXPECT_EQ(raw.read_until('Z'), expected);
  }
  RawClient silent(server_.port());
  silent.send(kTlsRequest);
  EXPECT_EQ(silent.read(2), "S");
}

TEST_F(Logins, TlsCarriesABoundLoginAndLargeMessages) {
  server_.environment = {"FRESHET_PASSWORD=first"};
  Lines flags = tls_flags();
  const std::string verified = "password=first sslmode=verify-full sslrootcert=" + flags[1];
  flags.emplace_back("--tls-required");
  start(flags);
  EXPECT_TRUE(contains(who("password=first"), "only encrypted connections"));
  EXPECT_EQ(who(verified + " channel_binding=disable ssl_max_protocol_version=TLSv1.2"), "freshet");
  EXPECT_TRUE(contains(who(verified + " channel_binding=require password=wrong"), kFailed));

  const Login bound = log_in(verified + " channel_binding=require");
  const std::string large(8 << 20, 'x');
  EXPECT_TRUE(bound.ask("SELECT '" + large + "'") == large);
  server_.stop();
  EXPECT_TRUE(contains(bound.ask(), "administrator command"));
}

TEST_F(Logins, PlainTextAheadOfTheHandshakeIsRefused) {
  start(tls_flags());
  RawClient eager(server_.port());
  eager.send(kTlsRequest + login_packet());
  EXPECT_EQ(eager.read_until('Z'), "E[08P01]$");

  RawClient late(server_.port());
  late.send(kTlsRequest);
  ASSERT_EQ(late.read(1), "S");
  late.send(login_packet());
  EXPECT_FALSE(late.read(100).starts_with('R'));
  EXPECT_EQ(who("sslmode=disable"), "freshet");
}

TEST_F(Logins, AnUnusableKeyStopsTheStart) {
  const Lines good = tls_flags();
  const auto refusal = [&](const std::string& certificate, const std::string& key) {
    return run({{kProgram, "serve", "--port=0", "--data", folder_.path() / "data", "--tls-cert", certificate,
                 "--tls-key", key}})
        .output;
  };
  EXPECT_TRUE(contains(refusal(good[1] + ".missing", good[3]), "No such file"));
  EXPECT_TRUE(contains(refusal(good[1], tls_flags("other")[3]), "could not load private key"));
  fs::permissions(good[3], fs::perms::others_read, fs::perm_options::add);
  EXPECT_TRUE(contains(refusal(good[1], good[3]), "open to all users"));
  EXPECT_FALSE(fs::exists(folder_.path() / "data"));
}

}  // namespace
}  // namespace freshet::testing
