#include "server/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <system_error>

#include "common/logging.h"

namespace freshet {
namespace {

/// Returns 0 or an errno. `name` is a path, or after an @ a name in the abstract namespace.
int send_datagram(std::string_view name, std::string_view bytes) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (name.size() >= sizeof address.sun_path) return ENAMETOOLONG;
  name.copy(address.sun_path, name.size());
  if (name.starts_with('@')) address.sun_path[0] = '\0';
  const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (sender < 0) return errno;
  const ssize_t sent = sendto(sender, bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&address),
                              offsetof(sockaddr_un, sun_path) + name.size());
  const int error = sent < 0 ? errno : 0;
  close(sender);
  return error;
}

}  // namespace

void notify_service_manager(std::string_view state) {
  const char* name = std::getenv("NOTIFY_SOCKET");
  if (name == nullptr || *name == '\0') return;
  if (const int error = send_datagram(name, state)) {
    logging::warn("could not notify the service manager",
                  {{"socket", name}, {"error", std::generic_category().message(error)}});
  }
}

}  // namespace freshet
