#include "server/serve.h"

#include <sched.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <system_error>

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

}  // namespace

void serve(const ServeOptions& options) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("freshet"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  // A closed log pipe or a file size limit should fail the write, and not end the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  allow_all_descriptors();
  const int stop = stop_signals_descriptor();

  // The port comes first, so that a mistake in it is found before a long recovery.
  std::optional listener = wire::Socket::listen(options.address, options.port);
  {
    Database database(options.database);
    Server server(database, options.server);
    spdlog::info("serving {:?} with {} workers", options.database.folder.string(), options.database.workers);
    std::printf("listening on %s\n", listener->local_address().c_str());
    std::fflush(stdout);
    server.run(*listener, stop);
    listener.reset();
    spdlog::info("stopping");
  }
  spdlog::info("stopped");
}

size_t default_workers() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::clamp<size_t>(CPU_COUNT(&cores), 1, DatabaseOptions::kMaxWorkers);
}

}  // namespace freshet
