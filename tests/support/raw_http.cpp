#include "tests/support/raw_http.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/big_endian.h"

namespace freshet::testing {

std::string HttpAnswer::outcome() const {
  constexpr std::string_view kError = R"("error":{"code":")";
  const size_t error = body.rfind(kError);
  return std::to_string(status) + (error == std::string::npos ? "" : ' ' + body.substr(error + kError.size(), 5));
}

std::string http_head(std::string_view method_and_target, const std::vector<std::string>& headers) {
  std::string head = fmt::format("{} HTTP/1.1\r\n", method_and_target);
  if (std::ranges::none_of(headers, [](const std::string& header) { return header.starts_with("Host:"); })) {
    head += "Host: 127.0.0.1\r\n";
  }
  for (const std::string& header : headers) head += header + "\r\n";
  return head + "\r\n";
}

std::string http_post(std::string_view target, std::string_view body, std::vector<std::string> headers) {
  headers.push_back(fmt::format("Content-Length: {}", body.size()));
  return http_head(fmt::format("POST {}", target), headers).append(body);
}

std::string websocket_frame(uint8_t opcode, std::string_view payload) {
  constexpr std::string_view kMask = "mask";
  std::string frame = {static_cast<char>(0x80 | opcode), static_cast<char>(0x80 | payload.size())};
  frame += kMask;
  for (size_t i = 0; i < payload.size(); ++i) frame += static_cast<char>(payload[i] ^ kMask[i % kMask.size()]);
  return frame;
}

HttpAnswer RawHttp::answer(bool has_body) const {
  HttpAnswer answer;
  const std::string first = line();
  if (first.empty()) return answer;
  answer.status = std::stoi(first.substr(first.find(' ')));
  for (std::string header; !(header = line()).empty();) {
    answer.headers[header.substr(0, header.find(':'))] = header.substr(header.find(':') + 2);
  }
  if (!has_body || answer.status < 200) return answer;
  if (answer.headers.contains("Content-Length")) {
    answer.body = exactly(std::stoul(answer.headers["Content-Length"]));
  } else if (answer.headers.contains("Transfer-Encoding")) {
    for (size_t size = 1; size > 0; exactly(2)) answer.body += exactly(size = std::stoul(line(), nullptr, 16));
  } else {
    for (std::string piece; !(piece = read(65536)).empty();) answer.body += piece;
  }
  return answer;
}

HttpAnswer RawHttp::ask(std::string_view request) const {
  send(request);
  return answer();
}

HttpAnswer RawHttp::upgrade(std::string_view target, std::vector<std::string> headers) const {
  headers.insert(headers.end(), {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
                                 "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="});
  return ask(http_head(fmt::format("GET {}", target), headers));
}

std::string RawHttp::frame() const {
  const std::string head = read(2);
  if (head.size() < 2) return "$";
  uint64_t size = static_cast<uint8_t>(head[1]);
  if (size == 126) {
    size = read_big_endian<uint16_t>(exactly(2).data());
  } else if (size == 127) {
    size = read_big_endian<uint64_t>(exactly(8).data());
  }
  const std::string payload = exactly(size);
  switch (static_cast<uint8_t>(head[0])) {
    case 0x81:
      return payload;
    case 0x88:
      return fmt::format("close {}", read_big_endian<uint16_t>(payload.data()));
    case 0x89:
      return "ping";
    case 0x8a:
      return "pong " + payload;
    default:
      throw std::runtime_error(fmt::format("a frame starts with {:#x}", static_cast<uint8_t>(head[0])));
  }
}

std::string RawHttp::line() const {
  std::string text;
  for (std::string byte; !(byte = read(1)).empty() && byte != "\n";) {
    if (byte != "\r") text += byte;
  }
  return text;
}

std::string RawHttp::exactly(size_t count) const {
  std::string bytes = count > 0 ? read(count) : "";
  if (bytes.size() < count) throw std::runtime_error("the connection ended after: " + bytes);
  return bytes;
}

}  // namespace freshet::testing
