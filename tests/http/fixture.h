#pragma once

#include <fmt/format.h>

#include <fstream>

#include "tests/support/harness.h"
#include "tests/support/raw_http.h"

namespace freshet::testing {

inline uint16_t http_port_of(const slt::ThrowawayServer& server) {
  constexpr std::string_view kAnnouncement = "HTTP on 127.0.0.1:";
  const std::string log = server.log();
  const size_t start = log.find(kAnnouncement);
  if (start == std::string::npos) throw std::runtime_error("no HTTP port in:\n" + log);
  return static_cast<uint16_t>(std::stoi(log.substr(start + kAnnouncement.size())));
}

/// Unlike slt::read_file(), it unpacks nothing.
inline std::string bytes_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Runs curl with none of the user's settings and through no proxy.
inline Finished curl(const Lines& arguments) {
  Lines command = {"curl", "--disable", "--noproxy", "*", "--silent", "--show-error"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run({command});
}

class HttpTest : public ServerTest {
 protected:
  static constexpr std::string_view kEndless = "SELECT count(*) FROM (SELECT generate_series(1, 1000000000000000)) s";

  uint16_t port() const { return http_port_of(server_); }
  std::string url(std::string_view target) const { return fmt::format("http://127.0.0.1:{}{}", port(), target); }

  /// Each of these has a connection of its own.
  HttpAnswer ask(std::string_view request) const { return RawHttp(port()).ask(request); }
  HttpAnswer post(std::string_view target, std::string_view body, const Lines& headers = {}) const {
    return ask(http_post(target, body, headers));
  }
  HttpAnswer sql(std::string_view body, const Lines& headers = {}) const { return post("/v1/sql", body, headers); }

  void restart(const Lines& flags = {}) {
    server_.stop();
    start(flags);
  }

  /// Whether so many sessions come to be running a statement that starts with `start`.
  bool come_to_run(int count, std::string_view start) {
    const std::string look =
        fmt::format("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '{}%'", start);
    return eventually([&] { return query(look) == Lines{std::to_string(count)}; });
  }
};

}  // namespace freshet::testing
