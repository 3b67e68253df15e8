#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>

#include "clients/cpp/watch/command.h"
#include "common/error.h"
#include "functions/text_form.h"
#include "server/serve.h"
#include "server/slt/command.h"

namespace freshet {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

CLI::Range between(int64_t least, int64_t most) { return {least, most}; }

int64_t manual_clock_start(std::string_view text) {
  constexpr std::string_view kPrefix = "manual=";
  if (text == "manual") return 0;
  if (!text.starts_with(kPrefix)) throw CLI::ValidationError("--clock", "give manual or manual=TIMESTAMP");
  int64_t start = 0;
  try {
    start = parse_value(TypeId::TimestampTz, text.substr(kPrefix.size())).as<int64_t>();
  } catch (const Error& error) {
    throw CLI::ValidationError("--clock", error.message);
  }
  if (start < 0 || start > DatabaseOptions::kLatestSetTime) {
    throw CLI::ValidationError("--clock", "give a time from the year 1970 to 9999");
  }
  return start;
}

void add_access_options(CLI::App& command, ServeOptions& options) {
  const auto add_file = [&](const std::string& name, std::filesystem::path& file, const std::string& description) {
    const auto set = [&file, name](const std::string& path) {
      if (path.empty()) throw CLI::ValidationError(name, "the path is empty");
      file = path;
    };
    return command.add_option_function<std::string>(name, set, description)->type_name("FILE");
  };
  add_file("--password-file", options.password_file, "Holds the first password; or set FRESHET_PASSWORD");
  command.add_flag("--reset-password", options.reset_password, "Use that password even if roles have some already");
  auto* certificate = add_file("--tls-cert", options.tls_certificate, "The server's certificate and its chain, in PEM");
  certificate->needs(add_file("--tls-key", options.tls_key, "The certificate's key, in PEM")->needs(certificate));
  command.add_flag("--tls-required", options.server.tls_required, "Refuse logins without TLS")->needs(certificate);
}

void add_http_options(CLI::App& command, ServeOptions& options) {
  const auto set_port = [&](const std::string& text) {
    options.serves_http = text != "off";
    if (!options.serves_http) return;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, options.http_port.emplace());
    if (error != std::errc() || stop != end) throw CLI::ValidationError("--http-port", "give 0 to 65535, or off");
  };
  const auto set_timeout = [&](int seconds) { options.server.http_timeout = std::chrono::seconds(seconds); };
  command
      .add_option_function<std::string>("--http-port", set_port,
                                        "The port for HTTP; 0 picks a free one, as does any --port but the default")
      ->type_name("N|off")
      ->default_str(std::to_string(ServeOptions::kDefaultHttpPort));
  command.add_option_function<int>("--http-timeout", set_timeout, "Seconds that an HTTP client may stay silent")
      ->check(between(1, 86'400))
      ->default_str(std::to_string(options.server.http_timeout.count()));
}

void add_serve_options(CLI::App& command, ServeOptions& options) {
  DatabaseOptions& database = options.database;
  database.folder = "freshet-data";
  database.workers = default_workers();
  const auto set_folder = [&](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError("--data", "the path is empty");
    database.folder = path;
  };
  const auto set_interval = [&](double seconds) {
    if (!(seconds >= 0.001 && seconds <= 86'400)) {
      throw CLI::ValidationError("--checkpoint-interval", "give from 0.001 to 86400 seconds");
    }
    database.checkpoint_micros = static_cast<int64_t>(seconds * 1e6);
  };
  const auto set_clock = [&](const std::string& text) {
    const int64_t start = manual_clock_start(text);
    database.clock = [start] { return start; };
    database.clock_can_be_set = true;
  };
  const auto set_timeout = [&](int seconds) { options.server.startup_timeout = std::chrono::seconds(seconds); };

  command.add_option_function<std::string>("--data", set_folder, "The data folder, made if it is missing")
      ->default_str(database.folder.string());
  command.add_option("--listen", options.address, "An IP address; beyond loopback, a password is needed")
      ->check([](const std::string& text) { return wire::is_address(text) ? "" : "give an IP address or localhost"; })
      ->capture_default_str();
  command.add_option("--port", options.port, "The port for PostgreSQL clients; 0 picks a free one")
      ->check(between(0, UINT16_MAX))
      ->capture_default_str();
  command.add_option("--workers", database.workers, "Threads that maintain the views")
      ->check(between(1, DatabaseOptions::kMaxWorkers))
      ->capture_default_str();
  command.add_option("--memory", database.memory_bytes, "The memory budget; state beyond it goes to disk")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description("SIZE"))
      ->check(between(DatabaseOptions::kLeastMemoryBytes, INT64_MAX).description(""))
      ->default_str(std::to_string(database.memory_bytes >> 30) + "GB");
  command.add_option("--disk-reserve", database.disk_reserve_bytes, "Refuse new data when only this much is free")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description("SIZE"));
  command.add_option("--checkpoint-size", database.checkpoint_bytes, "Checkpoint after this much input")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description("SIZE"))
      ->check(between(1, INT64_MAX).description(""))
      ->default_str(std::to_string(database.checkpoint_bytes >> 20) + "MB");
  command.add_option_function<double>("--checkpoint-interval", set_interval, "Or this many seconds after any input")
      ->default_str(std::to_string(database.checkpoint_micros / 1'000'000));
  command.add_option("--max-connections", options.server.max_connections, "Clients that may be logged in at once")
      ->check(between(1, 10'000))
      ->capture_default_str();
  command.add_option_function<int>("--startup-timeout", set_timeout, "Seconds that a client has to log in")
      ->check(between(1, 3'600))
      ->default_str(std::to_string(options.server.startup_timeout.count()));
  command
      .add_option_function<std::string>("--clock", set_clock, "For tests: a clock that only SET freshet.clock moves")
      ->type_name("manual[=TIMESTAMP]");
  command.add_flag("--accept-lost-records", database.accept_lost_records,
                   "Recover without the records that a source can no longer give");
  add_access_options(command, options);
  add_http_options(command, options);
}

void add_test_options(CLI::App& command, slt::TestOptions& options) {
  auto* port = command.add_option("--port", options.port, "Use the server on this port of 127.0.0.1")
                   ->check(between(1, UINT16_MAX));
  command.add_option("--workers", options.workers, "Workers of the throwaway server")
      ->check(between(1, DatabaseOptions::kMaxWorkers))
      ->excludes(port);
  command.add_flag("--as-views", options.as_views, "Read each query through a maintained view of it");
  command.add_flag("--restart-after-writes", options.restart_after_writes, "Restart the server after each statement")
      ->excludes(port);
  command.add_option("files", options.files, "SQL logic tests, plain or gzipped")->required();
}

int run(int argc, char** argv) {
  CLI::App app("Freshet, a streaming SQL server", "freshet");
  app.set_version_flag("--version", "freshet " FRESHET_VERSION);
  app.require_subcommand(1);
  ServeOptions serve_options;
  CLI::App* serve_command = app.add_subcommand("serve", "Run the server");
  add_serve_options(*serve_command, serve_options);
  slt::TestOptions test_options{.program = std::filesystem::read_symlink("/proc/self/exe"),
                                .workers = default_workers()};
  add_test_options(*app.add_subcommand("test", "Run SQL logic tests, each on a throwaway server"), test_options);
  watch::Options watch_options;
  CLI::App* watch_command = app.add_subcommand("watch", "Show a view, table or stream as a live table");
  watch::add_options(*watch_command, watch_options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  if (watch_command->parsed()) return watch::run(watch_options);
  if (!serve_command->parsed()) return slt::run_tests(test_options) ? 0 : kFailure;
  serve(serve_options);
  return 0;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {
  try {
    return freshet::run(argc, argv);
  } catch (...) {
    const freshet::Error error = freshet::current_error();
    std::fprintf(stderr, "freshet: %s\n", error.message.c_str());
    if (!error.detail.empty()) std::fprintf(stderr, "detail: %s\n", error.detail.c_str());
    if (!error.hint.empty()) std::fprintf(stderr, "hint: %s\n", error.hint.c_str());
    return error.code == freshet::sqlstate::kAdminShutdown ? 0 : freshet::kFailure;  // A stop that was asked for.
  }
}
