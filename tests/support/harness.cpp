#include "tests/support/harness.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <thread>

namespace freshet::testing {

using namespace std::chrono_literals;

Lines lines_of(const std::vector<slt::Row>& rows) {
  Lines lines;
  for (const slt::Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) line.append(i > 0 ? " " : "").append(row[i].value_or("NULL"));
  }
  return lines;
}

Lines query(SqlClient& client, const std::string& sql, std::string_view copy_input) {
  const slt::Reply reply = client.execute(sql, copy_input);
  if (reply.error)
    throw std::runtime_error(fmt::format("{} {}in: {:.500}", reply.error->code, reply.error->report, sql));
  return lines_of(reply.rows);
}

std::string outcome(SqlClient& client, const std::string& sql, std::string_view copy_input) {
  const slt::Reply reply = client.execute(sql, copy_input);
  return reply.error ? reply.error->code : "ok";
}

Finished run(slt::Command command) {
  const TempFolder folder;
  const fs::path output = folder.path() / "output";
  const auto status = slt::Process(std::move(command), output).wait(5min);
  if (!status) throw std::runtime_error("the command timed out after printing:\n" + slt::read_file(output));
  return {*status, slt::read_file(output)};
}

Finished psql(uint16_t port, const fs::path& folder, const Lines& arguments) {
  const std::string target = fmt::format(
      "host=127.0.0.1 hostaddr=127.0.0.1 port={} user=freshet dbname=freshet sslmode=prefer client_encoding=UTF8",
      port);
  Lines command = {"env", "-C", folder, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--dbname=" + target};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run({command});
}

void write_file(const fs::path& path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) {
    throw std::runtime_error("could not write " + path.string());
  }
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

Lines fault_layer_environment(const fs::path& disk) {
  return {"LD_PRELOAD=" FRESHET_FAULT_LAYER, "FRESHET_FAULT_DISK=" + disk.string()};
}

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

::testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

void ServerTest::TearDown() {
  client_.reset();
  server_.stop();
}

void ServerTest::start(const Lines& flags) {
  server_.flags = {"--workers", "2"};
  server_.flags.insert(server_.flags.end(), flags.begin(), flags.end());
  server_.start();
  client_.emplace(server_.port());
}

Lines ServerTest::query(const std::string& sql, std::string_view copy_input) {
  return testing::query(client_.value(), sql, copy_input);
}

std::string ServerTest::outcome(const std::string& sql, std::string_view copy_input) {
  return testing::outcome(client_.value(), sql, copy_input);
}

}  // namespace freshet::testing
