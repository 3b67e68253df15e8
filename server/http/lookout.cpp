#include "server/http/lookout.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>

namespace freshet::http {
namespace {

constexpr uint64_t kStopId = 0;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "could not watch a socket");
  return result;
}

void add(int epoll, int descriptor, uint32_t events, uint64_t id) {
  epoll_event wanted{.events = events | EPOLLET, .data = {.u64 = id}};
  checked(epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &wanted));
}

}  // namespace

Lookout::Watch::Watch(Lookout& lookout, const wire::Socket& socket, Event event, std::function<void()> alarm)
    : lookout_(lookout), descriptor_(socket.descriptor()) {
  const std::scoped_lock lock(lookout.mutex_);
  id_ = ++lookout.last_id_;
  add(lookout.epoll_, descriptor_, event == Event::Departure ? EPOLLRDHUP : EPOLLRDHUP | EPOLLIN, id_);
  lookout.alarms_[id_] = std::move(alarm);
}

Lookout::Watch::~Watch() {
  epoll_ctl(lookout_.epoll_, EPOLL_CTL_DEL, descriptor_, nullptr);
  const std::scoped_lock lock(lookout_.mutex_);
  lookout_.alarms_.erase(id_);
}

Lookout::Lookout() : epoll_(checked(epoll_create1(EPOLL_CLOEXEC))), stop_(checked(eventfd(0, EFD_CLOEXEC))) {
  add(epoll_, stop_, EPOLLIN, kStopId);
  thread_ = std::thread([this] { run(); });
}

Lookout::~Lookout() {
  eventfd_write(stop_, 1);
  thread_.join();
  close(stop_);
  close(epoll_);
}

void Lookout::run() {
  pthread_setname_np(pthread_self(), "lookout");
  while (true) {
    epoll_event event{};
    if (epoll_wait(epoll_, &event, 1, -1) != 1) continue;
    const uint64_t id = event.data.u64;
    if (id == kStopId) return;
    const std::scoped_lock lock(mutex_);
    if (const auto found = alarms_.find(id); found != alarms_.end()) found->second();
  }
}

}  // namespace freshet::http
