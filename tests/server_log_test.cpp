// What the server tells its operator and its service manager.

#include <sys/socket.h>
#include <sys/un.h>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

/// A line for each event, with its level, its message and some fields, as Python's JSON parser reads them.
std::string events_in(const std::string& log) {
  constexpr const char* kScript = R"(
import datetime, json, sys
for line in open(sys.argv[1], encoding="utf-8").read().splitlines():
    if line.startswith(("listening on ", "HTTP on ")):
        continue
    event = json.loads(line)
    datetime.datetime.fromisoformat(event["time"])
    shown = [ascii(event[key]) for key in ("command", "names", "name", "role", "log-level") if key in event]
    print(event["level"], event["message"], *shown)
)";
  const TempFolder folder;
  write_file(folder.path() / "log", log);
  const Finished done = run({{"python3", "-c", kScript, folder.path() / "log"}});
  if (done.status != 0) throw std::runtime_error(done.output + log);
  return done.output;
}

void do_things_worth_logging(slt::ThrowawayServer& server) {
  server.start();
  SqlClient client(server.port());
  query(client, "CREATE TABLE \"a\nerror: \"\"x\\\u2028\" (id INT)");
  query(client, "CREATE ROLE ann NOLOGIN");
  EXPECT_ANY_THROW(SqlClient(server.port(), "ann"));
  query(client, "ALTER ROLE freshet PASSWORD 'hunter2'");
  const std::string mistyped = "host=127.0.0.1 user=hunter2 password=hunter2 port=" + std::to_string(server.port());
  EXPECT_TRUE(contains(run({{"psql", "--no-psqlrc", "--command=SELECT 1", mistyped}}).output, "authentication failed"));
  server.stop();
  EXPECT_FALSE(contains(server.log(), "hunter2"));
}

TEST(ServerLog, IsJsonThatNoNameCanBreak) {
  slt::ThrowawayServer server(kProgram);
  server.flags = {"--log-format", "json", "--log-level", "debug"};
  do_things_worth_logging(server);
  const std::string events = events_in(server.log());
  size_t place = 0;
  for (const char* event :
       {"info starting 'debug'\n", "info recovered\n", "info ready\n",
        R"(info changed the catalog 'CREATE TABLE' 'a\nerror: "x\\\u2028' 'freshet')",
        "warning refused a login 'ann'\n", "warning refused a login\n", "info stopping\n", "info stopped\n"}) {
    place = events.find(event, place);
    ASSERT_NE(place, std::string::npos) << event << " is not in its place in:\n" << events;
  }
}

TEST(ServerLog, IsTextInWhichNoNameStartsALine) {
  slt::ThrowawayServer server(kProgram);
  do_things_worth_logging(server);
  EXPECT_TRUE(contains(server.log(), R"(command="CREATE TABLE" names="a\nerror: \"x\\\u2028" role=freshet)"));
  EXPECT_FALSE(contains(server.log(), "\nerror"));
  EXPECT_FALSE(contains(server.log(), " debug: "));
}

TEST(ServerLog, HasAFailureToStartAsItsOnlyError) {
  const TempFolder folder;
  write_file(folder.path() / "thesis.txt", "");
  const Finished done =
      run({{kProgram, "serve", "--port=0", "--data", folder.path(), "--log-format=json", "--log-level=error"}});
  EXPECT_EQ(done.status, 1);
  EXPECT_EQ(events_in(done.output),
            "error \"" + folder.path().string() + "\" is not empty and is not a Freshet data folder\n");
}

TEST(ServerLog, GivesTheJournalAPriorityOnlyIfItIsTheJournal) {
  const auto first_bytes = [](const std::string& stream) {
    const std::string script = "JOURNAL_STREAM=" + stream + " exec \"$0\" serve --password-file /dev/null";
    return run({{"sh", "-c", script, kProgram}}).output.substr(0, 4);
  };
  EXPECT_EQ(first_bytes("$(stat -Lc %d:%i /proc/$$/fd/2)"), "<6>2");
  EXPECT_EQ(first_bytes("1:1").front(), '2');
}

TEST(ServiceManager, HearsOfRecoveryReadinessAndStopping) {
  const TempFolder folder;
  for (const std::string& name : {folder.path().string() + "/notify", "@" + folder.path().string()}) {
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path, sizeof address.sun_path - 1);
    if (name.starts_with('@')) address.sun_path[0] = '\0';
    const int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    ASSERT_EQ(bind(manager, reinterpret_cast<sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + name.size()), 0);

    slt::ThrowawayServer server(kProgram);
    server.environment = {"NOTIFY_SOCKET=" + name};
    server.start();
    server.stop();
    Lines heard;
    char bytes[256];
    for (ssize_t size = 0; (size = recv(manager, bytes, sizeof bytes, 0)) > 0;) heard.emplace_back(bytes, size);
    close(manager);
    EXPECT_EQ(heard,
              (Lines{"STATUS=Recovering", "READY=1\nSTATUS=Serving on 127.0.0.1:" + std::to_string(server.port()),
                     "STOPPING=1\nSTATUS=Writing the last checkpoint"}));
  }
}

}  // namespace
}  // namespace freshet::testing
