#include "server/http/doorman.h"

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <list>
#include <system_error>

#include "common/logging.h"
#include "server/http/request_reader.h"
#include "server/http/response.h"

namespace freshet::http {

/// Has a thread of its own, so that a silent client keeps no probe waiting.
class Doorman::Caller {
 public:
  Caller(wire::Socket socket, const ServerOptions& options)
      : link_(std::move(socket), 0, options.startup_timeout), thread_([this, &options] {
          try {
            answer(options);
          } catch (...) {
            spdlog::debug("closing a connection during recovery: {:?}", current_error().message);
          }
          link_.socket.end_output();
          done_ = true;
        }) {}

  /// A request that has come is still answered.
  ~Caller() { link_.interrupt(false); }

  bool is_done() const { return done_; }

 private:
  void answer(const ServerOptions& options) {
    const Instant deadline = from_now(options.startup_timeout);
    if (options.tls != nullptr && link_.socket.opens_with_tls(deadline)) link_.socket.start_tls(*options.tls, deadline);
    RequestReader reader(link_);
    if (!reader.await(deadline)) return;
    const Request request = reader.read_head(deadline);
    Response response(link_, request);
    response.refuse({Status::ServiceUnavailable,
                     Error(sqlstate::kCannotConnectNow, "the server is recovering its data"),
                     {{"Retry-After", "1"}}});
    if (request.path == "/healthz") response.body = "{\"status\":\"recovering\"}\n";
    response.keep_alive = false;
    response.finish();
    link_.linger(deadline);
  }

  Link link_;
  std::atomic<bool> done_ = false;
  std::jthread thread_;
};

Doorman::Doorman(const wire::Socket& listener, const ServerOptions& options)
    : listener_(listener), options_(options), woken_(eventfd(0, EFD_CLOEXEC)) {
  if (woken_ < 0) throw std::system_error(errno, std::generic_category(), "could not make an eventfd");
  logging::info("recovering", {{"http", listener.local().text()}});
  thread_ = std::thread([this] { watch(); });
}

Doorman::~Doorman() {
  eventfd_write(woken_, 1);
  thread_.join();
  close(woken_);
}

void Doorman::watch() {
  constexpr size_t kMaxCallers = 64;
  std::list<Caller> callers;
  pollfd events[] = {{.fd = woken_, .events = POLLIN}, {.fd = listener_.descriptor(), .events = POLLIN}};
  while (poll(events, std::size(events), -1) < 0 || events[0].revents == 0) {
    callers.remove_if([](const Caller& caller) { return caller.is_done(); });
    if (callers.size() == kMaxCallers) callers.pop_front();
    try {
      if (auto socket = listener_.accept()) callers.emplace_back(std::move(*socket), options_);
    } catch (const std::exception& error) {
      // Out of descriptors or threads. The client stays queued, so trying again at once would spin.
      spdlog::error("{}", error.what());
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
  }
}

}  // namespace freshet::http
