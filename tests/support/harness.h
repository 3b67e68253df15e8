#pragma once

// What the whole-program tests share. A helper throws when it cannot do its job, which fails the test.

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "server/slt/sql_client.h"
#include "server/slt/throwaway_server.h"

namespace freshet::testing {

namespace fs = std::filesystem;
using slt::SqlClient;
using slt::TempFolder;
using Lines = std::vector<std::string>;

inline constexpr const char* kProgram = FRESHET_PROGRAM;
inline constexpr const char* kSourceFolder = FRESHET_SOURCE_FOLDER;

/// Each row of a reply, with NULL spelled out and the values parted by spaces.
Lines lines_of(const std::vector<slt::Row>& rows);

/// Runs SQL that must succeed.
Lines query(SqlClient& client, const std::string& sql, std::string_view copy_input = {});

/// The SQLSTATE, or "ok".
std::string outcome(SqlClient& client, const std::string& sql, std::string_view copy_input = {});

struct Finished {
  int status;
  std::string output;  ///< With its errors.
};

Finished run(slt::Command command);

/// Runs psql in `folder`, stopping at the first error.
Finished psql(uint16_t port, const fs::path& folder, const Lines& arguments);

void write_file(const fs::path& path, std::string_view content);

/// Whether the condition comes true within half a minute.
bool eventually(const std::function<bool()>& condition);

/// The environment that runs a program under tests/fault/preload.cpp.
Lines fault_layer_environment(const fs::path& disk);

/// A number from the environment, for longer runs and other seeds.
int setting(const char* name, int otherwise);

::testing::AssertionResult contains(std::string_view text, std::string_view part);

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  /// Both ends are included.
  int between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  bool one_in(int count) { return between(1, count) == 1; }
  Random fork() { return Random(engine_()); }

 private:
  std::mt19937_64 engine_;
};

/// Has a running server with two workers, which must still stop cleanly when the test is over.
class ServerTest : public ::testing::Test {
 protected:
  void SetUp() override { start(); }
  void TearDown() override;

  void start(const Lines& flags = {});
  Lines query(const std::string& sql, std::string_view copy_input = {});
  std::string outcome(const std::string& sql, std::string_view copy_input = {});

  slt::ThrowawayServer server_{kProgram};
  std::optional<SqlClient> client_;
};

}  // namespace freshet::testing
