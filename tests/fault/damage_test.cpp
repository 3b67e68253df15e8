// Spoils each file of a data folder in turn. The server must then give right answers, or errors that name the place.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "tests/support/ledger.h"

namespace freshet::testing {
namespace {

enum class Harm : uint8_t { Flip, Cut, Delete };

class Damage : public ::testing::Test {
 protected:
  // Checkpoints from two runs, in RocksDB's tables and in its log; then two segments of ours, with a staged write.
  void SetUp() override {
    server_.flags = {"--workers", "2", "--disk-reserve", "0", "--checkpoint-interval", "3600"};
    for (int run = 0; run < 3; ++run) {
      server_.start();
      SqlClient client(server_.port());
      if (run == 0) Ledger::create(client);
      for (int step = 0; step < 4; ++step) {
        ASSERT_EQ(ledger_.write(client, run == 0 && step == 0 ? Ledger::kLarge : random_.between(1, 300)), "ok");
        if (run < 2 && step < 3) query(client, "CHECKPOINT");
      }
      if (run == 2) add_staged_write(client);
      server_.kill();
      if (run > 0) fs::copy(server_.data(), originals_.path() / std::to_string(run), fs::copy_options::recursive);
    }
  }

  void try_each_file(Harm harm) {
    int reported = 0;
    for (int round = 0; round < setting("FRESHET_TEST_ROUNDS", 1); ++round) {
      for (const int run : {1, 2}) {
        const fs::path original = originals_.path() / std::to_string(run);
        for (const fs::path& file : files_in(original)) {
          fs::remove_all(server_.data());
          fs::copy(original, server_.data(), fs::copy_options::recursive);
          SCOPED_TRACE(fmt::format("{} after run {}: {}", file.string(), run, spoil(server_.data() / file, harm)));
          reported += is_reported(file, /*batches=*/4 * (run + 1)) ? 1 : 0;
        }
      }
    }
    EXPECT_GT(reported, 4);
  }

 private:
  static void add_staged_write(SqlClient& client) {
    query(client,
          "CREATE STREAM passing (note TEXT) WITH (retention = '0');"
          "CREATE VIEW passed AS SELECT count(*) AS n FROM passing WHERE note = repeat('x', 1000);"
          "INSERT INTO passing SELECT repeat('x', 1000) FROM generate_series(1, 3000)");
  }

  static std::set<fs::path> files_in(const fs::path& folder) {
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
    }
    return files;
  }

  /// Says what it did. The zeros that pad a file are left out of the choice.
  std::string spoil(const fs::path& file, Harm harm) {
    std::string bytes(fs::file_size(file), '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    const size_t last = bytes.find_last_not_of('\0');
    if (harm == Harm::Delete || last == std::string::npos) {
      fs::remove(file);
      return "deleted";
    }
    const int at = random_.between(0, static_cast<int>(last));
    if (harm == Harm::Cut) bytes.resize(at);
    if (harm == Harm::Flip) bytes[at] = static_cast<char>(bytes[at] ^ (1 << random_.between(0, 7)));
    write_file(file, bytes);
    return fmt::format("at byte {} of {}", at, last + 1);
  }

  bool is_reported(const fs::path& file, int batches) {
    // Of RocksDB's files, only it knows which one is at fault.
    const bool is_in_store = *file.begin() == "checkpoints";
    const std::string place = is_in_store ? "checkpoint" : file.begin()->string();
    try {
      server_.start();
    } catch (const std::runtime_error& failure) {
      EXPECT_TRUE(contains(failure.what(), "(exit status 1)"));
      EXPECT_TRUE(contains(server_.log(), place));
      return true;
    }
    SqlClient client(server_.port());
    Ledger::Batches required;
    for (int batch = 0; batch < batches; ++batch) required.insert(batch);
    std::vector<slt::SqlError> errors = ledger_.read(client, required);
    if (batches == std::ssize(ledger_.acknowledged())) {
      const slt::Reply reply = client.execute("SELECT n FROM passed");
      if (reply.error) errors.push_back(*reply.error);
      if (!reply.error) EXPECT_EQ(lines_of(reply.rows), Lines{"3000"});
    }
    for (const slt::SqlError& error : errors) {
      EXPECT_EQ(error.code, "XX001") << error.report;
      EXPECT_TRUE(contains(error.report, is_in_store ? place : file.string()));
    }
    server_.kill();
    return !errors.empty();
  }

  Random random_{static_cast<uint64_t>(setting("FRESHET_TEST_SEED", 1))};
  slt::ThrowawayServer server_{kProgram};
  TempFolder originals_;
  Ledger ledger_;
};

TEST_F(Damage, AFlippedBit) { try_each_file(Harm::Flip); }

TEST_F(Damage, AFileCutShort) { try_each_file(Harm::Cut); }

TEST_F(Damage, AMissingFile) { try_each_file(Harm::Delete); }

}  // namespace
}  // namespace freshet::testing
