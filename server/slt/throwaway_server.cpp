#include "server/slt/throwaway_server.h"

#include <fmt/format.h>

#include <csignal>
#include <stdexcept>

namespace freshet::slt {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 120s;

std::optional<uint16_t> announced_port(const std::string& log) {
  constexpr std::string_view kAnnouncement = "listening on 127.0.0.1:";
  const size_t start = log.find(kAnnouncement);
  if (start == std::string::npos || log.find('\n', start) == std::string::npos) return std::nullopt;
  return static_cast<uint16_t>(std::stoi(log.substr(start + kAnnouncement.size())));
}

}  // namespace

ThrowawayServer::ThrowawayServer(std::filesystem::path program) : program_(std::move(program)) {
  std::filesystem::create_directory(data().parent_path());
}

void ThrowawayServer::launch() {
  Command command{{program_, "serve", "--data", data(), "--port", "0"}, environment};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  process_.emplace(std::move(command), folder_.path() / "log");
}

void ThrowawayServer::start() {
  launch();
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::optional<uint16_t> port;
  while (!(port = announced_port(log()))) {
    const auto status = process_.value().wait(2ms);
    if (status || std::chrono::steady_clock::now() > deadline) fail("did not start", status);
  }
  port_ = *port;
}

void ThrowawayServer::stop() { end(SIGTERM, 0); }

void ThrowawayServer::kill() { end(SIGKILL, 128 + SIGKILL); }

std::string ThrowawayServer::log() const { return read_file(folder_.path() / "log"); }

void ThrowawayServer::end(int signal, int expected_status) {
  process_.value().signal(signal);
  const auto status = process_->wait(kPatience);
  if (status != expected_status) fail("did not end as it should", status);
  process_.reset();
}

void ThrowawayServer::fail(std::string_view what, std::optional<int> status) {
  process_.reset();
  const std::string outcome = status ? fmt::format("exit status {}", *status) : "timed out";
  throw std::runtime_error(fmt::format("the server {} ({}). Its log:\n{}", what, outcome, log()));
}

}  // namespace freshet::slt
