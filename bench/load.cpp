// bench_load CONNINFO SETTINGS STEP...
// Runs SETTINGS and then the steps. A step is a statement, and a COPY FROM STDIN is followed by FILE START END, the
// bytes to send. Prints the seconds that the steps took, and then the first value of the last answer, if it has one.

#include <arpa/inet.h>
#include <fcntl.h>
#include <libpq-fe.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>

namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;

using Connection = std::unique_ptr<PGconn, decltype(&PQfinish)>;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

void require_call(bool success, const char* what) {
  if (!success) throw std::system_error(errno, std::generic_category(), what);
}

/// Repeats `send_some`, which is given the bytes sent so far, until all have gone. libpq's socket does not block.
void send_all(int socket, size_t bytes, const auto& send_some) {
  for (size_t sent = 0; sent < bytes;) {
    if (const ssize_t count = send_some(sent); count > 0) {
      sent += count;
      continue;
    }
    require_call(errno == EAGAIN, "send");
    pollfd writable{.fd = socket, .events = POLLOUT};
    poll(&writable, 1, -1);
  }
}

/// CopyData messages go straight from the page cache, since the client shares the cores that are being measured.
void send_file(int socket, const char* path, off_t start, off_t end) {
  const int file = open(path, O_RDONLY);
  require_call(file >= 0, path);
  if (end > lseek(file, 0, SEEK_END)) throw std::invalid_argument(std::string(path) + " is too short");
  for (off_t offset = start; offset < end;) {
    const size_t bytes = std::min<size_t>(kMessageBytes, end - offset);
    const uint32_t length = htonl(bytes + sizeof length);
    const std::string header = 'd' + std::string(reinterpret_cast<const char*>(&length), sizeof length);
    send_all(socket, header.size(),
             [&](size_t sent) { return send(socket, &header[sent], header.size() - sent, MSG_MORE); });
    send_all(socket, bytes, [&](size_t sent) { return sendfile(socket, file, &offset, bytes - sent); });
  }
  close(file);
}

void require(bool success, const PGconn* connection) {
  if (!success) throw std::runtime_error(PQerrorMessage(connection));
}

Result checked(PGresult* answer, const PGconn* connection) {
  Result result(answer, PQclear);
  const ExecStatusType status = PQresultStatus(answer);
  require(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN, connection);
  return result;
}

/// Some kernels default to BBR, which paces even loopback with timers, on the cores that are being measured. Pacing
/// outlasts a later change of the congestion control, so a socket that has had Reno from the start replaces libpq's.
Connection connect_unpaced(const char* conninfo) {
  Connection connection(PQconnectStart(conninfo), PQfinish);
  require(PQstatus(connection.get()) != CONNECTION_BAD, connection.get());
  pollfd own{.fd = PQsocket(connection.get()), .events = POLLOUT};
  poll(&own, 1, -1);
  sockaddr_storage server{};
  socklen_t size = sizeof server;
  require_call(getpeername(own.fd, reinterpret_cast<sockaddr*>(&server), &size) == 0, "connect");

  const int unpaced = socket(server.ss_family, SOCK_STREAM, 0);
  constexpr std::string_view kCongestionControl = "reno";
  setsockopt(unpaced, IPPROTO_TCP, TCP_CONGESTION, kCongestionControl.data(), kCongestionControl.size());
  const int on = 1;
  setsockopt(unpaced, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  require_call(connect(unpaced, reinterpret_cast<sockaddr*>(&server), size) == 0, "connect");
  require_call(fcntl(unpaced, F_SETFL, O_NONBLOCK) == 0 && dup2(unpaced, own.fd) >= 0, "dup2");
  close(unpaced);

  for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK; state = PQconnectPoll(connection.get())) {
    require(state != PGRES_POLLING_FAILED, connection.get());
    own.events = state == PGRES_POLLING_READING ? POLLIN : POLLOUT;
    poll(&own, 1, -1);
  }
  return connection;
}

void load(const char* conninfo, const char* settings, std::span<char*> steps) {
  const Connection owner = connect_unpaced(conninfo);
  PGconn* const connection = owner.get();
  if (*settings != '\0') checked(PQexec(connection, settings), connection);

  const auto start = std::chrono::steady_clock::now();
  Result last(nullptr, PQclear);
  while (!steps.empty()) {
    last = checked(PQexec(connection, steps[0]), connection);
    steps = steps.subspan(1);
    if (PQresultStatus(last.get()) != PGRES_COPY_IN) continue;
    if (steps.size() < 3) throw std::invalid_argument("a COPY needs FILE START END");
    send_file(PQsocket(connection), steps[0], std::stoll(steps[1]), std::stoll(steps[2]));
    steps = steps.subspan(3);
    require(PQputCopyEnd(connection, nullptr) == 1, connection);
    while (PGresult* answer = PQgetResult(connection)) last = checked(answer, connection);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  std::printf("%.6f %s\n", elapsed.count(), PQntuples(last.get()) > 0 ? PQgetvalue(last.get(), 0, 0) : "");
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 4) {
    std::fputs("usage: bench_load CONNINFO SETTINGS STEP...\n", stderr);
    return 2;
  }
  try {
    load(arguments[1], arguments[2], {arguments + 3, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_load: %s\n", error.what());
    return 1;
  }
  return 0;
}
