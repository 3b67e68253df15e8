// Settings from flags, the environment and a file.

#include <regex>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using namespace std::string_literals;

class ServerSettings : public ::testing::Test {
 protected:
  Finished check(std::string_view content, const Lines& environment = {}, const Lines& flags = {}) {
    write_file(file_, content);
    Lines command = {kProgram, "settings", "--config", file_};
    command.insert(command.end(), flags.begin(), flags.end());
    Finished done = run({command, environment});
    done.output = std::regex_replace(done.output, std::regex(" +# "), " # ");
    return done;
  }

  static ::testing::AssertionResult refused(const Finished& done, std::string_view reason) {
    if (done.status != 2) return ::testing::AssertionFailure() << done.status << ": " << done.output;
    return contains(done.output, reason);
  }

  TempFolder folder_;
  std::string file_ = folder_.path() / "freshet.conf";
};

TEST_F(ServerSettings, AFlagBeatsTheEnvironmentWhichBeatsTheFile) {
  const Finished done = check("port = 1\nworkers = 1\nhttp-timeout = 1\naccept-lost-records = on\n",
                              {"FRESHET_PORT=2", "FRESHET_WORKERS=2"}, {"--port", "3", "--accept-lost-records=off"});
  EXPECT_TRUE(contains(done.output, "\nport = 3 # --port\n"));
  EXPECT_TRUE(contains(done.output, "\nworkers = 2 # FRESHET_WORKERS\n"));
  EXPECT_TRUE(contains(done.output, "\nhttp-timeout = 1 # " + file_ + ":3\n"));
  EXPECT_TRUE(contains(done.output, "\naccept-lost-records = off # --accept-lost-records\n"));
  EXPECT_TRUE(contains(done.output, "\ncheckpoint-size = 256MB # default\n"));

  const Finished password = check("password-file = secret", {"FRESHET_PASSWORD=hunter2"});
  EXPECT_EQ(password.status, 0);
  EXPECT_FALSE(contains(password.output, "password-file"));
  EXPECT_FALSE(contains(password.output, "hunter2"));
}

TEST_F(ServerSettings, TheServerUsesAllThree) {
  write_file(file_, "max-connections = 7\nhttp-port = off\nport = 1\n");
  slt::ThrowawayServer server(kProgram);
  server.environment = {"FRESHET_CONFIG=" + file_, "FRESHET_CLOCK=manual=2024-01-01 00:00:00+00"};
  server.start();
  SqlClient client(server.port());
  EXPECT_EQ(query(client, "SHOW max_connections"), Lines{"7"});
  EXPECT_EQ(query(client, "SELECT extract(year FROM now())"), Lines{"2024"});
  EXPECT_FALSE(contains(server.log(), "HTTP on"));
  server.stop();
}

TEST_F(ServerSettings, TheFileReadsTheSameHoweverItIsSaved) {
  const std::string clean = "# café\nhttp-port = 81\ndata = my données\n";
  const std::string expected = check(clean).output;
  EXPECT_TRUE(contains(expected, "data = \"" + folder_.path().string() + "/my données\" # " + file_ + ":3\n"));
  const std::u16string wide = u"\ufeff# café\r\nhttp-port = 81\r\ndata = my données\r\n";
  const std::string variants[] = {
      "\ufeff" + clean,
      {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()},
      "# caf\xe9\r\nhttp-port = 81\r\ndata = my données",
      "\rhttp-port=81\rdata=my données\r\r",
      " \t\n\tHTTP_Port\u00a0=\t81 # why\nData = 'my données'  # where\n\n",
      "#\nhttp-port = \"81\"\ndata = my données\u00a0\t# where\n",
  };
  for (const std::string& variant : variants) EXPECT_EQ(check(variant).output, expected) << variant;
}

TEST_F(ServerSettings, TheListingIsASettingsFile) {
  const auto values = [](const Finished& done) { return std::regex_replace(done.output, std::regex(" # .*"), ""); };
  const Finished first = check("data = '/a \"b\" #c'\ncheckpoint-size = 1 GiB\n");
  EXPECT_TRUE(contains(first.output, "data = '/a \"b\" #c'"));
  EXPECT_EQ(values(check(first.output)), values(first));
}

TEST_F(ServerSettings, AFaultNamesItsSourceAndLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"\r\n\r\nprot = 1", ":3: there is no setting \"prot\""},
      {"config = other", ":1: there is no setting"},
      {"port = 1\nPORT = 1", ":2: port is set already, by " + file_ + ":1"},
      {"port = 65536", ":1: port cannot be \"65536\": give a whole number from 0 to 65535"},
      {"port = 5,480", ":1: port cannot be"},
      {"checkpoint-size = 1.5GB", "give a whole number and a unit"},
      {"checkpoint-size = 8EB", "give a whole number and a unit"},
      {"checkpoint-size = 0", "give at least 1B"},
      {"log-level = loud", "give one of debug, info, warning, error"},
      {"tls-required = maybe", "give one of on, off"},
      {"\ntls-required = yes", ":2: tls-required needs --tls-cert"},
      {"data = # none", ":1: the value of data is empty"},
      {"data = 'a", ":1: the closing quote is missing"},
      {"data = 'a' b", ":1: only a comment may follow"},
      {"data = “a”", ":1: use straight quotes"},
      {"data = caf\xe9", ":1: this is not UTF-8"},
      {"p\0o\0r\0t\0=\0"s, ":1: this is not UTF-8"},
      {"[server]", ":1: expected name = value"},
      {std::string((1 << 20) + 1, '#'), ": the file is larger than 1MB"},
  };
  for (const auto& [content, reason] : cases) EXPECT_TRUE(refused(check(content), reason));
  EXPECT_TRUE(refused(check("port = x", {}, {"--port", "1"}), file_ + ":1: port cannot be"));
  EXPECT_TRUE(refused(check("", {"FRESHET_PROT=1"}), "FRESHET_PROT: there is no setting"));
  EXPECT_TRUE(refused(check("", {"FRESHET_WORKERS=many"}), "FRESHET_WORKERS: workers cannot be \"many\""));
  EXPECT_TRUE(refused(run({{kProgram, "settings", "--config", folder_.path()}}), "could not read settings file"));
  EXPECT_TRUE(refused(run({{kProgram, "settings"}, {"FRESHET_CONFIG=" + file_ + "x"}}), "No such file"));
}

TEST_F(ServerSettings, APasswordInTheFileIsRefusedAndNotRepeated) {
  for (const char* content : {"password = hunter2", "hunter2"}) {
    const Finished done = check(content);
    EXPECT_TRUE(refused(done, file_ + ":1: "));
    EXPECT_FALSE(contains(done.output, "hunter2"));
  }
}

TEST_F(ServerSettings, ThoseOfARealServerDoNotReachAThrowawayOne) {
  write_file(file_, "query I\nSELECT 1\n----\n1\n");
  const Finished done = run({{kProgram, "test", file_}, {"FRESHET_PASSWORD=secret", "FRESHET_CONFIG=/missing"}});
  EXPECT_EQ(done.status, 0) << done.output;
}

}  // namespace
}  // namespace freshet::testing
