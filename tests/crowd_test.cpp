// Clients that do nothing, however many and wherever they stop, neither hold up ingest nor make the server grow.

#include <fmt/format.h>

#include <atomic>
#include <list>
#include <thread>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"
#include "tests/support/sanitizer.h"

namespace freshet::testing {
namespace {

constexpr int kConnections = 500;
constexpr int kDevices = 1'000;
constexpr int kNoteBytes = 4'000;

// A round replaces every row of the view, which is 8 MB of changes. The first rounds fill the sockets' buffers and
// what a subscriber may lag by. A server that kept the later ones for anybody would grow by 480 MB.
constexpr int kFirstRounds = 30;
constexpr int kLaterRounds = 60;
constexpr int64_t kMostGrowthMegabytes = 160;
constexpr int64_t kMostCrowdMegabytes = kConnections / 2;

class Crowd : public ServerTest {
 protected:
  void SetUp() override {
    start({"--max-connections", std::to_string(kConnections + 10)});
    query("CREATE STREAM readings (device INT NOT NULL, note TEXT)");
    query("CREATE VIEW devices AS SELECT device, count(*) AS n, max(note) AS note FROM readings GROUP BY device");
    for (int device = 0; device < kDevices; ++device) {
      round_ += fmt::format("{0}\t{0:x<{1}}\n", device, kNoteBytes);  // A shared prefix would be stored once.
    }
    ingest(1);
  }

  void ingest(int rounds) {
    for (int i = 0; i < rounds; ++i, ++rounds_) query("COPY readings FROM STDIN", round_);
  }

  /// All at once, each reads a row and must find it up to date.
  void expect_all_to_read(std::list<SqlClient>& clients) const {
    std::atomic<size_t> correct = 0;
    std::vector<std::jthread> threads;
    for (SqlClient& client : clients) {
      threads.emplace_back([&, device = threads.size()] {
        const auto reply = client.execute(fmt::format("SELECT n FROM devices WHERE device = {}", device));
        if (lines_of(reply.rows) == Lines{std::to_string(rounds_)}) ++correct;
      });
    }
    threads.clear();
    EXPECT_EQ(correct, clients.size());
  }

  int64_t resident_megabytes() const {
    const std::string status = slt::read_file(fmt::format("/proc/{}/status", server_.process_id()));
    return std::stoll(status.substr(status.find("VmRSS:") + 6)) / 1024;
  }

  std::string round_;
  int rounds_ = 0;
};

TEST_F(Crowd, IngestGoesOnInBoundedMemory) {
  const int64_t alone = resident_megabytes();
  std::list<SqlClient> crowd;
  for (int i = 0; i < kConnections; ++i) crowd.emplace_back(server_.port());
  expect_all_to_read(crowd);
  if (!kSanitized) EXPECT_LT(resident_megabytes() - alone, kMostCrowdMegabytes);

  SqlClient stuck(server_.port());
  testing::query(stuck, "BEGIN ISOLATION LEVEL REPEATABLE READ");
  testing::query(stuck, "SELECT count(*) FROM devices");
  testing::query(stuck, "INSERT INTO readings VALUES (-1, 'late')");

  RawClient deaf(server_.port());
  deaf.log_in();
  deaf.send(message('Q', terminated("SUBSCRIBE TO devices")));
  ASSERT_EQ(deaf.read_until('D'), "TD");

  ingest(kFirstRounds);
  const int64_t warm = resident_megabytes();
  ingest(kLaterRounds);
  if (!kSanitized) EXPECT_LT(resident_megabytes() - warm, kMostGrowthMegabytes);
  expect_all_to_read(crowd);

  EXPECT_TRUE(deaf.read_until('Z').ends_with("DE[54000]Z")) << "the subscriber is told that it fell behind";
  EXPECT_EQ(testing::query(stuck, "SELECT max(n) FROM devices"), Lines{"1"});
  testing::query(stuck, "COMMIT");
  EXPECT_EQ(query("SELECT sum(n) FROM devices"), Lines{std::to_string(rounds_ * kDevices + 1)});
}

}  // namespace
}  // namespace freshet::testing
