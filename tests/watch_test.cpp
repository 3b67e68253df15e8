// `freshet watch`, into a file and on a terminal.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <regex>

#include "tests/support/harness.h"
#include "tests/support/relay.h"

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;

class PseudoTerminal {
 public:
  PseudoTerminal() : master_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    if (grantpt(master_) != 0 || unlockpt(master_) != 0) throw std::runtime_error("there is no pseudo-terminal");
    slave_ = open(path().c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
  }
  ~PseudoTerminal() {
    close(slave_);
    close(master_);
  }

  std::string path() const { return ptsname(master_); }
  void type(std::string_view keys) const { ASSERT_EQ(write(master_, keys.data(), keys.size()), std::ssize(keys)); }

  void resize(unsigned short width, unsigned short height) const {
    const winsize size{.ws_row = height, .ws_col = width};
    ioctl(master_, TIOCSWINSZ, &size);
  }

  bool echoes() const {
    termios settings{};
    return tcgetattr(slave_, &settings) == 0 && (settings.c_lflag & ECHO) != 0;
  }

  /// Waits for the text, and forgets all up to its end.
  ::testing::AssertionResult shows(std::string_view text) {
    eventually([&] {
      std::array<char, 4096> bytes;
      for (ssize_t count = 0; (count = read(master_, bytes.data(), bytes.size())) > 0;)
        output_.append(bytes.data(), count);
      return contains(output_, text);
    });
    ::testing::AssertionResult result = contains(output_, text);
    if (result) output_.erase(0, output_.find(text) + text.size());
    return result;
  }

 private:
  int master_;
  int slave_;
  std::string output_;
};

class Watch : public ServerTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE TABLE t (n INT PRIMARY KEY, note TEXT); CREATE VIEW v AS SELECT * FROM t");
  }

  slt::Command watch(const Lines& arguments, uint16_t port) const {
    slt::Command command{{kProgram, "watch", "-h", "127.0.0.1"}, {fmt::format("PGPORT={}", port), "TERM=xterm"}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return command;
  }

  /// Waits until the file is this text, where # stands for an epoch.
  ::testing::AssertionResult prints(const std::string& text) const {
    std::string output;
    const bool done = eventually([&] {
      output = std::regex_replace(slt::read_file(file_), std::regex("\n[0-9]+\t"), "\n#\t");
      output = std::regex_replace(output, std::regex("(freshet: [a-z ]+):.*"), "$1");
      return output == text;
    });
    return done ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << "it printed:\n" << output;
  }

  TempFolder folder_;
  fs::path file_ = folder_.path() / "output";
};

TEST_F(Watch, PrintsChangesThatAddUpAcrossAFreshStart) {
  query(R"(INSERT INTO t VALUES (1, E'a\tb\x1b[2J'))");
  Relay relay(server_.port());
  slt::Process process(watch({"v"}, relay.port()), file_);
  std::string expected = "epoch\tdiff\tn\tnote\n#\t1\t1\ta\\tb\\x1b[2J\n";
  ASSERT_TRUE(prints(expected));
  query("INSERT INTO t VALUES (2, NULL)");
  ASSERT_TRUE(prints(expected += "#\t1\t2\t\\N\n"));

  relay.aim(0);
  server_.kill();
  start();
  query("UPDATE t SET note = 'two' WHERE n = 2");
  relay.aim(server_.port());
  EXPECT_TRUE(prints(expected + "freshet: reconnecting\nfreshet: started afresh\n#\t-1\t2\t\\N\n#\t1\t2\ttwo\n"));
  query("DROP VIEW v");
  EXPECT_EQ(process.wait(30s), 1);
  EXPECT_TRUE(contains(slt::read_file(file_), "view \"v\" was dropped"));
}

TEST_F(Watch, ShowsOnlyTheNewEventsOfAStream) {
  query("CREATE STREAM s (n INT); INSERT INTO s VALUES (1)");
  const slt::Process process(watch({"s"}, server_.port()), file_);
  ASSERT_TRUE(prints("epoch\tdiff\tn\n"));
  query("INSERT INTO s VALUES (2)");
  EXPECT_TRUE(prints("epoch\tdiff\tn\n#\t1\t2\n"));
}

TEST_F(Watch, SaysWhyItCannotStart) {
  const auto failure = [&](const Lines& arguments) {
    const Finished done = run(watch(arguments, server_.port()));
    EXPECT_NE(done.status, 0);
    return done.output;
  };
  EXPECT_TRUE(contains(failure({"missing"}), "\"missing\" does not exist"));
  EXPECT_TRUE(contains(failure({"v; drop view v"}), "does not exist"));
  EXPECT_TRUE(contains(failure({"v", "--sort", "x"}), "no column \"x\""));
  query("CREATE ROLE guest LOGIN");
  EXPECT_TRUE(contains(failure({"v", "-U", "guest"}), "permission denied"));
  const Relay closed(0);
  EXPECT_TRUE(contains(failure({"v", "-p", std::to_string(closed.port())}), "connection to server"));
}

TEST_F(Watch, DrawsOnATerminalAndPutsItBack) {
  query("INSERT INTO t SELECT n, 'row ' || n FROM generate_series(1, 20) n");
  PseudoTerminal terminal;
  terminal.resize(60, 8);
  slt::Command command = watch({"v", "--reverse"}, server_.port());
  command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(exec "$@" < "$0")", terminal.path()});
  slt::Process process(command, terminal.path());
  ASSERT_TRUE(terminal.shows("20 | row 20"));
  ASSERT_TRUE(terminal.shows("rows 1-5 of 20"));
  EXPECT_FALSE(terminal.echoes());
  query(R"(INSERT INTO t VALUES (21, E'\x1b]0;title\x07'))");
  ASSERT_TRUE(terminal.shows(R"(21 | \x1b]0;title\x07)"));
  terminal.type("G");
  ASSERT_TRUE(terminal.shows("rows 17-21 of 21"));
  terminal.resize(60, 13);
  ASSERT_TRUE(terminal.shows("rows 12-21 of 21"));
  process.signal(SIGINT);
  EXPECT_TRUE(terminal.shows("\x1b[?1049l"));
  EXPECT_EQ(process.wait(30s), 0);
  EXPECT_TRUE(terminal.echoes());
}

}  // namespace
}  // namespace freshet::testing
