// Bad input gets a clear error or a clean close, changes nothing, and leaves the server running.

#include <fmt/format.h>

#include <list>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"
#include "tests/support/sanitizer.h"

namespace freshet::testing {
namespace {

std::string repeat(std::string_view text, size_t times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

class BadInput : public ServerTest {
 protected:
  void SetUp() override {
    start({"--startup-timeout", "2"});
    query("CREATE STREAM s (id INT NOT NULL, name TEXT)");
    query("CREATE VIEW v AS SELECT count(*) AS n, sum(id) AS ids FROM s");
    query("INSERT INTO s VALUES (7, 'before')");
  }

  // The restart waits for every connection to end, so nothing can still be on its way in.
  void TearDown() override {
    query("INSERT INTO s VALUES (1, 'after')");
    server_.stop();
    start();
    EXPECT_EQ(query("SELECT * FROM s ORDER BY id"), (Lines{"1 after", "7 before"}));
    EXPECT_EQ(query("SELECT * FROM v"), Lines{"2 8"});
    ServerTest::TearDown();
  }

  std::string answer_to_stranger(const std::string& bytes) {
    RawClient raw(server_.port());
    raw.send(bytes);
    return raw.read_until('Z');
  }

  std::string answer_after_login(const std::string& bytes) {
    RawClient raw(server_.port());
    raw.log_in();
    raw.send(bytes);
    return raw.read_until('Z');
  }

  int64_t resident_megabytes() const {
    const std::string status = slt::read_file(fmt::format("/proc/{}/status", server_.process_id()));
    return std::stoll(status.substr(status.find("VmRSS:") + 6)) / 1024;
  }

  const std::string start_copy_ = message('Q', terminated("COPY s FROM STDIN (FORMAT csv)"));
};

TEST_F(BadInput, BrokenSql) {
  for (const char* sql : {"SELEC 1", "SELECT (1", "SELECT 'open", "SELECT \"open", "SELECT 1 /* open", "SELECT 1 +",
                          "CREATE VIEW", "INSERT INTO s VALUES (2, 'x'); )", "\\d"}) {
    EXPECT_EQ(outcome(sql), "42601") << sql;
  }
  EXPECT_EQ(outcome("INSERT INTO s VALUES (2, 'x'); INSERT INTO missing VALUES (1)"), "42P01");
  EXPECT_EQ(outcome("INSERT INTO s VALUES (2, 'x'), (NULL, 'y')"), "23502");
}

TEST_F(BadInput, InvalidUtf8) {
  EXPECT_EQ(outcome("INSERT INTO s VALUES (2, '\xff')"), "22021");
  EXPECT_EQ(outcome("SELECT \xc3"), "22021");
  EXPECT_EQ(outcome("COPY s FROM STDIN", "2\tok\n3\t\xed\xa0\x80\n"), "22021");
  EXPECT_EQ(outcome("COPY s FROM STDIN", "2\ta" + terminated("") + "b\n"), "22021");
  EXPECT_EQ(answer_to_stranger(login_packet(terminated("application_name") + terminated("\xff"))), "E[22021]$");
}

TEST_F(BadInput, DeepNesting) {
  constexpr size_t kDepth = 100'000;
  EXPECT_EQ(outcome("SELECT " + repeat("(", kDepth) + "1" + repeat(")", kDepth)), "54001");
  EXPECT_EQ(outcome(repeat("SELECT * FROM (", kDepth) + "SELECT 1" + repeat(") t", kDepth)), "54001");
  EXPECT_EQ(outcome("SELECT " + repeat("NOT ", kDepth) + "true"), "54001");
  EXPECT_EQ(outcome("SELECT 1" + repeat(" + 1", kDepth)), "54001");
  EXPECT_EQ(outcome("SELECT " + repeat("CASE WHEN true THEN ", kDepth) + "1" + repeat(" END", kDepth)), "54001");
}

TEST_F(BadInput, BadCsvRowFailsTheWholeCopyAndIsNamed) {
  const std::string good = repeat("2,a good row\n", 500'000);
  const std::pair<std::string, std::string> cases[] = {
      {"two,x\n", "22P02"}, {"2\n", "22P04"}, {"2,x,y\n", "22P04"}, {",x\n", "23502"}, {"9999999999,x\n", "22003"}};
  for (const auto& [row, code] : cases) {
    const slt::Reply reply = client_->execute("COPY s FROM STDIN (FORMAT csv)", good + row + good);
    ASSERT_TRUE(reply.error) << row;
    EXPECT_EQ(reply.error->code, code) << row;
    EXPECT_TRUE(contains(reply.error->report, "line 500001"));
  }
  EXPECT_EQ(outcome("COPY s FROM STDIN (FORMAT csv)", "2,\"never closed\n"), "22P04");
}

TEST_F(BadInput, BadStartupPackets) {
  EXPECT_EQ(answer_to_stranger("GET / HTTP/1.1\r\n\r\n"), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(int32(0)), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(int32(4)), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(int32(0xffffffff)), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(packet(int32(3 << 16) + "user")), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(packet(int32(80877102) + int32(1))), "E[08P01]$");
  EXPECT_EQ(answer_to_stranger(login_packet({}, 2 << 16)), "E[0A000]$");
}

TEST_F(BadInput, ClientThatNeverLogsIn) { EXPECT_EQ(answer_to_stranger(int32(100)), "E[08006]$"); }

TEST_F(BadInput, BadMessages) {
  EXPECT_EQ(answer_after_login("?"), "E[08P01]$");
  EXPECT_EQ(answer_after_login('Q' + int32(3)), "E[08P01]$");
  EXPECT_EQ(answer_after_login('Q' + int32(0x7fffffff)), "E[08P01]$");
  EXPECT_EQ(answer_after_login('S' + int32(1 << 20)), "E[08P01]$");
  EXPECT_EQ(answer_after_login(message('Q')), "E[08P01]$");
  EXPECT_EQ(answer_after_login(message('Q', "INSERT INTO s VALUES (2, 'x')")), "E[08P01]$");
  EXPECT_EQ(answer_after_login(message('Q', terminated("INSERT INTO s VALUES (2, 'x')") + "more")), "E[08P01]$");
  EXPECT_EQ(answer_after_login(start_copy_ + message('d', "2,x\n") + start_copy_), "GE[08P01]$");
  EXPECT_EQ(answer_after_login(start_copy_ + 'd' + int32(0xfffffff0)), "GE[08P01]$");
}

TEST_F(BadInput, RandomBytes) {
  Random random(setting("FRESHET_TEST_SEED", 1));
  for (int round = 0; round < 200; ++round) {
    RawClient raw(server_.port());
    if (!random.one_in(4)) raw.log_in();
    for (int count = random.between(1, 5); count > 0; --count) {
      std::string body(random.between(0, 40), '\0');
      for (char& byte : body) byte = static_cast<char>(random.between(0, 255));
      raw.send(random.one_in(5) ? body : message("QQQPBEDCSHFdcf"[random.between(0, 13)], terminated(body)));
    }
  }
}

TEST_F(BadInput, AClaimedLengthTakesNoMemory) {
  const int64_t before = resident_megabytes();
  std::list<RawClient> clients;
  for (int i = 0; i < 20; ++i) {
    clients.emplace_back(server_.port()).log_in();
    clients.back().send('Q' + int32(200 << 20) + "SELECT");
  }
  query("SHOW synchronous_commit");
  if (!kSanitized) EXPECT_LT(resident_megabytes() - before, 100);
}

TEST_F(BadInput, ClientThatGivesUpACopy) {
  EXPECT_EQ(answer_after_login(start_copy_ + message('d', "2,x\n") + message('f', terminated("no"))), "GE[57014]Z");
}

TEST_F(BadInput, ClientThatVanishes) {
  const std::string rows = message('d', repeat("2,x\n", 2'000'000));
  for (const std::string& last_words : {start_copy_, start_copy_ + rows, start_copy_ + rows.substr(0, 1001),
                                        message('Q', terminated("BEGIN; INSERT INTO s VALUES (2, 'x')"))}) {
    RawClient raw(server_.port());
    raw.log_in();
    EXPECT_TRUE(raw.send(last_words));
  }
}

TEST_F(BadInput, ClientThatDoesNotReadHoldsUpNoOne) {
  query("CREATE STREAM big (line TEXT)");
  query("COPY big FROM STDIN", repeat(std::string(999, 'x') + '\n', 50'000));
  RawClient raw(server_.port());
  raw.log_in();
  raw.send(message('Q', terminated("SELECT * FROM big")));
  EXPECT_EQ(raw.read_until('D'), "TD");
  query("INSERT INTO big VALUES ('one more')");
  EXPECT_EQ(query("SELECT count(*) FROM big"), Lines{"50001"});
  server_.stop();
  start();
}

}  // namespace
}  // namespace freshet::testing
