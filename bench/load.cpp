// bench_load CONNINFO FILE SETTINGS COPY_STATEMENT [STATEMENT...]
// Runs SETTINGS, sends FILE through COPY, then runs the other statements. Prints the seconds from the first byte of the
// COPY to the last answer, and then the first value of that answer, if it has one.

#include <fcntl.h>
#include <libpq-fe.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

/// Stays mapped until the program ends.
std::string_view map_file(const char* path) {
  const int file = open(path, O_RDONLY);
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) throw std::system_error(errno, std::generic_category(), path);
  const auto size = static_cast<size_t>(status.st_size);
  const void* bytes = size > 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0) : "";
  if (bytes == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
  close(file);
  return {static_cast<const char*>(bytes), size};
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

void load(const char* conninfo, const char* path, const char* settings, const char* copy, std::span<char*> statements) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> owner(PQconnectdb(conninfo), PQfinish);
  PGconn* const connection = owner.get();
  require(PQstatus(connection) == CONNECTION_OK, connection);
  if (*settings != '\0') checked(PQexec(connection, settings), connection);
  const std::string_view data = map_file(path);

  const auto start = std::chrono::steady_clock::now();
  checked(PQexec(connection, copy), connection);
  for (size_t sent = 0; sent < data.size(); sent += kMessageBytes) {
    const std::string_view message = data.substr(sent, kMessageBytes);
    require(PQputCopyData(connection, message.data(), static_cast<int>(message.size())) == 1, connection);
  }
  require(PQputCopyEnd(connection, nullptr) == 1, connection);
  Result last(nullptr, PQclear);
  while (PGresult* answer = PQgetResult(connection)) last = checked(answer, connection);
  for (const char* statement : statements) last = checked(PQexec(connection, statement), connection);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  std::printf("%.6f %s\n", elapsed.count(), PQntuples(last.get()) > 0 ? PQgetvalue(last.get(), 0, 0) : "");
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 5) {
    std::fputs("usage: bench_load CONNINFO FILE SETTINGS COPY_STATEMENT [STATEMENT...]\n", stderr);
    return 2;
  }
  try {
    load(arguments[1], arguments[2], arguments[3], arguments[4], {arguments + 5, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_load: %s\n", error.what());
    return 1;
  }
  return 0;
}
