#include "server/wire/reader.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <cstring>

namespace freshet::wire {
namespace {

size_t size_limit(Request request) {
  switch (request) {
    case Request::CopyData:
      return Reader::kMaxCopyDataBytes;
    case Request::Bind:
    case Request::CopyFail:
    case Request::FunctionCall:
    case Request::Parse:
    case Request::Query:
      return Reader::kMaxStatementBytes;
    case Request::Close:
    case Request::CopyDone:
    case Request::Describe:
    case Request::Execute:
    case Request::Flush:
    case Request::Sync:
    case Request::Terminate:
      return Reader::kMaxControlBytes;
  }
  throw protocol_violation(fmt::format("invalid frontend message type {}", static_cast<uint8_t>(request)));
}

// A length on the wire counts its own four bytes.
size_t body_size(std::string_view length_field, size_t limit, std::string_view what) {
  const uint32_t length = take_int32(length_field);
  if (length < sizeof length || length - sizeof length > limit) {
    throw protocol_violation(fmt::format("invalid length of {}: {} bytes", what, length))
        .with_detail(fmt::format("The limit is {} bytes.", limit));
  }
  return length - sizeof length;
}

}  // namespace

Error protocol_violation(std::string message) { return {sqlstate::kProtocolViolation, std::move(message)}; }

uint32_t take_int32(std::string_view& body) {
  uint32_t value = 0;
  if (body.size() < sizeof value) throw protocol_violation("insufficient data left in message");
  std::memcpy(&value, body.data(), sizeof value);
  body.remove_prefix(sizeof value);
  return ntohl(value);
}

std::string_view take_string(std::string_view& body) {
  const size_t end = body.find('\0');
  if (end == std::string_view::npos) throw protocol_violation("unterminated string in message");
  const std::string_view text = body.substr(0, end);
  body.remove_prefix(end + 1);
  return text;
}

std::string_view Reader::startup_packet(Deadline deadline) {
  return take_exactly(body_size(take_exactly(4, deadline), kMaxControlBytes, "startup packet"), deadline);
}

Request Reader::next() {
  while (unread_ > 0) piece();
  if (gathered_.capacity() > kBufferBytes) std::string().swap(gathered_);
  const auto request = static_cast<Request>(take_at_most(1).front());
  const size_t limit = size_limit(request);
  unread_ = body_size(take_exactly(4), limit, "message");
  return request;
}

std::string_view Reader::string_body() {
  std::string_view body = take_exactly(std::exchange(unread_, 0));
  const std::string_view text = take_string(body);
  if (!body.empty()) throw protocol_violation("message goes on after the zero byte that ends its text");
  return text;
}

std::string_view Reader::piece() {
  if (unread_ == 0) return {};
  const std::string_view bytes = take_at_most(unread_);
  unread_ -= bytes.size();
  return bytes;
}

std::string_view Reader::take_at_most(size_t count, Deadline deadline) {
  if (arrived_.empty()) arrived_ = {buffer_.get(), socket_.read({buffer_.get(), kBufferBytes}, deadline)};
  const std::string_view bytes = arrived_.substr(0, count);
  arrived_.remove_prefix(bytes.size());
  return bytes;
}

std::string_view Reader::take_exactly(size_t count, Deadline deadline) {
  if (count > 0 && count <= arrived_.size()) return take_at_most(count);
  gathered_.clear();
  while (gathered_.size() < count) gathered_ += take_at_most(count - gathered_.size(), deadline);
  return gathered_;
}

}  // namespace freshet::wire
