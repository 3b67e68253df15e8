// psql's backslash commands and its tab completion, which all read pg_catalog.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <regex>
#include <sstream>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

/// An interactive psql on a terminal of its own.
class Terminal {
 public:
  explicit Terminal(uint16_t port) {
    if (keyboard_ < 0 || grantpt(keyboard_) != 0 || unlockpt(keyboard_) != 0) throw std::runtime_error("no terminal");
    const std::string screen = ptsname(keyboard_);
    psql_.emplace(
        slt::Command{{"sh", "-c", R"(exec psql -X -P pager=off -h 127.0.0.1 -p "$1" freshet freshet <>"$0" >&0 2>&0)",
                      screen, std::to_string(port)},
                     {"TERM=dumb", "INPUTRC=/dev/null", "PSQL_HISTORY=/dev/null"}},
        folder_.path() / "output");
  }
  Terminal(const Terminal&) = delete;
  ~Terminal() { close(keyboard_); }

  void type(std::string_view keys) const {
    ASSERT_EQ(write(keyboard_, keys.data(), keys.size()), static_cast<ssize_t>(keys.size()));
  }

  /// Reads up to and including `text`.
  ::testing::AssertionResult shows(std::string_view text) {
    eventually([&] {
      char bytes[4096];
      const ssize_t count = read(keyboard_, bytes, sizeof bytes);
      if (count > 0) unread_.append(bytes, static_cast<size_t>(count));
      return unread_.find(text) != std::string::npos;
    });
    const ::testing::AssertionResult found = contains(unread_, text);
    if (found) unread_.erase(0, unread_.find(text) + text.size());
    return found;
  }

  void interrupt() const { psql_->signal(SIGINT); }

 private:
  int keyboard_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  TempFolder folder_;
  std::optional<slt::Process> psql_;
  std::string unread_;
};

Lines lines_in(const std::string& text) {
  Lines lines;
  std::istringstream input(text);
  for (std::string line; std::getline(input, line);) lines.push_back(line);
  return lines;
}

class Psql : public ServerTest {
 protected:
  void SetUp() override {
    ServerTest::SetUp();
    run_psql({"--file=schema.sql"});
  }

  std::string run_psql(Lines arguments) {
    arguments.emplace_back("--quiet");
    const Finished done = psql(server_.port(), folder_, arguments);
    EXPECT_EQ(done.status, 0) << done.output;
    return done.output;
  }

  const fs::path folder_ = fs::path(kSourceFolder) / "tests" / "psql";
};

TEST_F(Psql, DescribesAsPostgresDoes) {
  const std::regex size("[0-9]+ (bytes|kB|MB)");
  const std::string output = std::regex_replace(run_psql({"--echo-all", "--file=describe.sql"}), size, "SIZE");
  EXPECT_EQ(output, slt::read_file(folder_ / "describe.out"));
}

TEST_F(Psql, ListsAStreamAsATableWithItsOwnAccessMethod) {
  query("CREATE STREAM clicks (url text, at timestamp, WATERMARK FOR at AS at)");
  EXPECT_EQ(lines_in(run_psql({"-At", "-c", "\\dt+ clicks*", "-c", "\\d clicks"})),
            (Lines{"public|clicks|table|freshet|permanent|stream|0 bytes|",
                   "public|clicks_late|table|freshet|permanent|stream|0 bytes|", "url|text|||",
                   "at|timestamp without time zone||not null|"}));
}

TEST_F(Psql, CompletesNames) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"SELECT * FROM adu", "lts "},
      {"SELECT * FROM sho", "p."},
      {"SELECT * FROM shop.\"Ord", "er Lines\" "},
      {"SELECT * FROM pg_names", "pace "},
      {"SELECT * FROM users WHERE ema", "il "},
      {"INSERT INTO use", "rs "},
      {"UPDATE users SET bal", "ance "},
      {"DROP INDEX users_a", "ge_name_idx "},
      {"DROP FUNCTION old", "er "},
      {"DROP MATERIALIZED VIEW ag", "es "},
      {"DROP SCHEMA sh", "op "},
      {"DROP ROLE rea", "ders "},
      {"SET statement_t", "imeout "},
      {"\\d adu", "lts "},
      {"\\df pg_size_p", "retty "},
      {"\\dT timestampt", "z "},
      {"\\c fre", "shet "},
  };
  Terminal terminal(server_.port());
  ASSERT_TRUE(terminal.shows("freshet=# "));
  for (const auto& [typed, completion] : cases) {
    terminal.type(fmt::format("{}\t", typed));
    ASSERT_TRUE(terminal.shows(fmt::format("{}{}", typed, completion)));
    terminal.type("\x15\n");  // Empties the line.
    ASSERT_TRUE(terminal.shows("\nfreshet=# "));
  }
}

TEST_F(Psql, WatchesAViewChange) {
  Terminal terminal(server_.port());
  ASSERT_TRUE(terminal.shows("freshet=# "));
  terminal.type("SELECT 'adults: ' || count(*) FROM adults \\watch 0.05\n");
  ASSERT_TRUE(terminal.shows("adults: 0"));
  query("INSERT INTO users (id, age) VALUES (1, 30), (2, 10)");
  ASSERT_TRUE(terminal.shows("adults: 1"));
  terminal.interrupt();
  EXPECT_TRUE(terminal.shows("freshet=# "));
}

}  // namespace
}  // namespace freshet::testing
