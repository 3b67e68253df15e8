#include "tests/support/raw_client.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "common/big_endian.h"

namespace freshet::testing {
namespace {

template <class T>
T take(std::string_view& body) {
  body.remove_prefix(sizeof(T));
  return read_big_endian<T>(body.data() - sizeof(T));
}

std::string printable(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    text += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:02x}", byte);
  }
  return text;
}

std::string take_field(std::string_view& body) {
  const auto length = take<int32_t>(body);
  if (length < 0) return "null";
  body.remove_prefix(length);
  return printable({body.data() - length, static_cast<size_t>(length)});
}

std::string take_column(std::string_view& body) {
  const std::string name(body.substr(0, body.find('\0')));
  body.remove_prefix(name.size() + 1 + sizeof(uint32_t) + sizeof(uint16_t));
  const auto type = take<uint32_t>(body);
  body.remove_prefix(sizeof(int16_t) + sizeof(int32_t));
  return fmt::format("{}:{}{}", name, type, take<int16_t>(body) == 1 ? "*" : "");
}

std::string list_of(std::string_view body, const auto& take_item) {
  std::vector<std::string> items(take<uint16_t>(body));
  for (std::string& item : items) item = take_item(body);
  return fmt::format("({})", fmt::join(items, ","));
}

std::string report_field(const std::string& body, char tag) {
  for (const char* field = body.c_str(); *field != '\0'; field += std::strlen(field) + 1) {
    if (*field == tag) return field + 1;
  }
  return "";
}

std::string details(char type, const std::string& body) {
  switch (type) {
    case 'C':
    case 'Z':
      return fmt::format("({})", body.c_str());
    case 'd':
      return fmt::format("({})", printable(body));
    case 'D':
      return list_of(body, take_field);
    case 'T':
      return list_of(body, take_column);
    case 't':
      return list_of(body, [](std::string_view& rest) { return std::to_string(take<uint32_t>(rest)); });
    case 'E':
    case 'N':
      return fmt::format("[{}]", report_field(body, 'C'));
    default:
      return "";
  }
}

std::string int16_list(const std::vector<uint16_t>& values) {
  std::string bytes = int16(values.size());
  for (const uint16_t value : values) bytes += int16(value);
  return bytes;
}

}  // namespace

std::string int16(uint16_t value) { return int32(value).substr(2); }

std::string int32(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string terminated(std::string_view text) { return std::string(text) + '\0'; }

std::string packet(std::string_view body) { return int32(body.size() + 4).append(body); }

std::string message(char type, std::string_view body) { return type + packet(body); }

std::string login_packet(std::string_view more_parameters, uint32_t version) {
  return packet(int32(version) + terminated("user") + terminated("freshet") + terminated(more_parameters));
}

std::string parse_message(std::string_view name, std::string_view sql, const std::vector<uint32_t>& types) {
  std::string body = terminated(name) + terminated(sql) + int16(types.size());
  for (const uint32_t type : types) body += int32(type);
  return message('P', body);
}

std::string bind_message(const Bind& bind) {
  std::string body = terminated(bind.portal) + terminated(bind.statement) + int16_list(bind.value_formats);
  body += int16(bind.values.size());
  for (const auto& value : bind.values) body += value ? int32(value->size()) + *value : int32(UINT32_MAX);
  return message('B', body + int16_list(bind.result_formats));
}

std::string describe_message(char kind, std::string_view name) { return message('D', kind + terminated(name)); }

std::string execute_message(std::string_view portal, uint32_t max_rows) {
  return message('E', terminated(portal) + int32(max_rows));
}

std::string close_message(char kind, std::string_view name) { return message('C', kind + terminated(name)); }

RawClient::RawClient(uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 60};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const int at_once = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &at_once, sizeof at_once);
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), "could not connect");
  }
}

RawClient::~RawClient() { close(socket_); }

void RawClient::log_in(std::string_view more_parameters) {
  send(login_packet(more_parameters));
  if (const std::string answer = read_until('Z'); !answer.ends_with('Z')) throw std::runtime_error("login: " + answer);
}

bool RawClient::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string RawClient::read(size_t count) const {
  std::string bytes(count, '\0');
  size_t filled = 0;
  while (filled < count) {
    const ssize_t got = recv(socket_, bytes.data() + filled, count - filled, 0);
    if (got < 0 && errno == EAGAIN) throw std::runtime_error("the server neither answered nor closed the connection");
    if (got <= 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::optional<char> RawClient::read_message() {
  const std::string header = read(5);
  if (header.size() < 5) return std::nullopt;
  bodies_[header[0]] = read(read_big_endian<uint32_t>(&header[1]) - sizeof(uint32_t));
  return header[0];
}

std::string RawClient::read_until(char last) {
  std::string types;
  while (const std::optional<char> type = read_message()) {
    types += *type;
    if (type == 'E') types += details('E', body('E'));
    if (type == last) return types;
  }
  return types + '$';
}

std::string RawClient::transcript_until(char last) {
  std::string text;
  while (const std::optional<char> type = read_message()) {
    if (type != 'S') text += *type + details(*type, body(*type));
    if (type == last) return text;
    if (type != 'S') text += ' ';
  }
  return text + '$';
}

std::string RawClient::query(std::string_view sql) {
  send(message('Q', terminated(sql)));
  return read_until('Z');
}

std::string RawClient::error_field(char tag) const { return report_field(body('E'), tag); }

}  // namespace freshet::testing
