#include "server/serve.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "auth/password.h"
#include "auth/policy.h"
#include "server/http/doorman.h"
#include "server/server.h"
#include "server/service_manager.h"

namespace freshet {
namespace {

// Threads inherit the mask, so these signals interrupt none of them and only make the descriptor readable.
int stop_signals_descriptor() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "could not watch for signals");
  return descriptor;
}

void allow_all_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// The first line, of which no more is read than shows that it is too long.
std::string read_password(const std::filesystem::path& path) {
  std::string text(auth::kMaxPasswordBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw Error(sqlstate::kConfigFileError, fmt::format("could not read password file \"{}\": {}", path.native(),
                                                        std::generic_category().message(errno)));
  }
  text.resize(static_cast<size_t>(file.gcount()));
  return text.substr(0, text.find_first_of("\r\n"));
}

std::optional<ScramVerifier> given_password(const ServeOptions& options) {
  const bool is_in_file = !options.password_file.empty();
  if (!is_in_file && !options.password) return std::nullopt;
  auto verifier = auth::verifier_for(is_in_file ? read_password(options.password_file) : *options.password);
  if (!verifier) throw Error(sqlstate::kConfigFileError, "the first line of the password file is empty");
  return verifier;
}

void set_password(Database& database, const ScramVerifier& verifier, bool reset) {
  const auto catalog = database.catalog();
  if (auth::has_passwords(*catalog) && !reset) {
    logging::info("roles have passwords already, so the one given at the start is not used");
    return;
  }
  database.change_catalog(auth::set_first_password(*catalog, verifier));
  logging::info("set the first password", {{"role", catalog->find_role(kFirstRole)->name}});
}

Listeners listen(const ServeOptions& options) {
  Listeners listeners{wire::Socket::listen(options.address, options.port)};
  if (options.serves_http) {
    const uint16_t implied = options.port == ServeOptions::kDefaultPort ? ServeOptions::kDefaultHttpPort : 0;
    listeners.http.emplace(wire::Socket::listen(options.address, options.http_port.value_or(implied), "--http-port"));
  }
  return listeners;
}

void announce(const Listeners& listeners) {
  logging::info("ready", {{"address", listeners.postgres.local().text()},
                          {"http", listeners.http ? listeners.http->local().text() : "off"}});
  // In one write, so that whoever sees the first line finds the second.
  std::string lines = fmt::format("listening on {}\n", listeners.postgres.local().text());
  if (listeners.http) lines += fmt::format("HTTP on {}\n", listeners.http->local().text());
  std::fputs(lines.c_str(), stdout);
  std::fflush(stdout);
  notify_service_manager("READY=1\nSTATUS=Serving on " + listeners.postgres.local().text());
}

void log_failure(const Error& error) {
  logging::Fields fields = {{"sqlstate", error.code}};
  if (!error.detail.empty()) fields.emplace_back("detail", error.detail);
  if (!error.hint.empty()) fields.emplace_back("hint", error.hint);
  logging::error(error.message, fields);
}

void recover_and_serve(ServeOptions options) {
  // A closed log pipe or a file size limit should fail the write, and not end the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  allow_all_descriptors();
  const int stop = stop_signals_descriptor();
  options.database.stop_is_wanted = [stop] {
    pollfd signals{.fd = stop, .events = POLLIN};
    return poll(&signals, 1, 0) > 0;
  };

  // All that can be checked comes before a long recovery. Beyond loopback, a port waits until there is sure to be a
  // password.
  const std::optional<ScramVerifier> password = given_password(options);
  if (!options.tls_certificate.empty()) {
    options.server.tls = std::make_shared<const auth::TlsContext>(options.tls_certificate, options.tls_key);
  }
  const auth::Reach reach = wire::is_loopback(options.address) ? auth::Reach::Loopback : auth::Reach::Remote;
  std::optional<Listeners> listeners;
  if (reach == auth::Reach::Loopback || password) listeners.emplace(listen(options));
  {
    notify_service_manager("STATUS=Recovering");
    const auto began = std::chrono::steady_clock::now();
    std::optional<http::Doorman> doorman;
    if (listeners && listeners->http) doorman.emplace(*listeners->http, options.server);
    Database database(options.database);
    doorman.reset();
    const std::chrono::duration<double> recovery = std::chrono::steady_clock::now() - began;
    logging::info("recovered", {{"seconds", recovery.count()}});
    if (password) set_password(database, *password, options.reset_password);
    auth::check_listening(*database.catalog(), reach);
    if (!listeners) listeners.emplace(listen(options));
    if (reach == auth::Reach::Remote && !options.server.tls_required) {
      logging::warn(
          "without --tls-required, queries, rows and the passwords of HTTP clients may cross the network in plain "
          "text");
    }
    Server server(database, options.server);
    announce(*listeners);
    server.run(*listeners, stop);
    listeners.reset();
    logging::info("stopping");
    notify_service_manager("STOPPING=1\nSTATUS=Writing the last checkpoint");
  }
}

}  // namespace

bool serve(const settings::Configuration& configuration) {
  logging::start(configuration.options().log_format, configuration.options().log_level);
  logging::Fields fields = {{"version", FRESHET_VERSION}, {"pid", getpid()}};
  std::ranges::copy(configuration.fields(), std::back_inserter(fields));
  logging::info("starting", fields);
  try {
    recover_and_serve(configuration.options());
  } catch (...) {
    const Error error = current_error();
    if (error.code != sqlstate::kAdminShutdown) {  // That is a stop during recovery, which was asked for.
      log_failure(error);
      return false;
    }
  }
  logging::info("stopped");
  return true;
}

}  // namespace freshet
