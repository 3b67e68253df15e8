#include <CLI/CLI.hpp>
#include <cstdio>

#include "clients/cpp/watch/command.h"
#include "common/error.h"
#include "server/serve.h"
#include "server/slt/command.h"

namespace freshet {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

CLI::Range between(int64_t least, int64_t most) { return {least, most}; }

void add_settings(CLI::App& command) {
  using Kind = settings::Definition::Kind;
  command.add_option("--config", "A file of settings, as lines of name = value")->type_name("FILE");
  for (const settings::Definition& setting : settings::definitions()) {
    const std::string flag = "--" + std::string(setting.name);
    const std::string help(setting.help);
    if (setting.kind == Kind::Switch) {
      command.add_flag(flag, help);
    } else if (setting.kind != Kind::Secret) {
      command.add_option(flag, help)->type_name(std::string(setting.placeholder))->default_str(setting.shown_default);
    }
  }
  command.footer("A setting may also come from the environment, such as FRESHET_HTTP_PORT, or else from the file.");
}

settings::Configuration configuration_of(const CLI::App& command) {
  std::vector<settings::Given> flags;
  std::optional<std::string> file;
  for (const CLI::Option* option : command.get_options()) {
    if (option->results().empty()) continue;
    const std::string& name = option->get_lnames().front();
    if (name == "config") {
      file = option->results().back();
    } else {
      flags.push_back({name, option->results().back(), "--" + name});
    }
  }
  return {std::move(flags), std::move(file)};
}

/// Inside a catch block.
void print_error() {
  const Error error = current_error();
  std::fprintf(stderr, "freshet: %s\n", error.message.c_str());
  if (!error.detail.empty()) std::fprintf(stderr, "detail: %s\n", error.detail.c_str());
  if (!error.hint.empty()) std::fprintf(stderr, "hint: %s\n", error.hint.c_str());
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
  CLI::App* serve_command = app.add_subcommand("serve", "Run the server");
  add_settings(*serve_command);
  CLI::App* settings_command =
      app.add_subcommand("settings", "Check the server's settings, and show each with its source");
  add_settings(*settings_command);
  slt::TestOptions test_options{.workers = default_workers()};
  CLI::App* test_command = app.add_subcommand("test", "Run SQL logic tests, each on a throwaway server");
  add_test_options(*test_command, test_options);
  watch::Options watch_options;
  watch::add_options(*app.add_subcommand("watch", "Show a view, table or stream as a live table"), watch_options);

  std::optional<settings::Configuration> configuration;
  try {
    app.parse(argc, argv);
    for (const CLI::App* command : {serve_command, settings_command}) {
      if (command->parsed()) configuration = configuration_of(*command);
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  } catch (const Error&) {
    print_error();
    return kUsageError;
  }
  if (serve_command->parsed()) return serve(configuration.value()) ? 0 : kFailure;
  if (settings_command->parsed()) return std::fputs(configuration.value().listing().c_str(), stdout) < 0 ? kFailure : 0;
  if (!test_command->parsed()) return watch::run(watch_options);
  test_options.program = std::filesystem::read_symlink("/proc/self/exe");
  return slt::run_tests(test_options) ? 0 : kFailure;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {
  try {
    return freshet::run(argc, argv);
  } catch (...) {
    freshet::print_error();
    return freshet::kFailure;
  }
}
