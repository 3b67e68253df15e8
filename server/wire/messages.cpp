#include "server/wire/messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/big_endian.h"
#include "common/utf8.h"

namespace freshet::wire {
namespace {

std::string_view take_bytes(std::string_view& body, size_t count) {
  if (body.size() < count) throw protocol_violation("insufficient data left in message");
  const std::string_view bytes = body.substr(0, count);
  body.remove_prefix(count);
  return bytes;
}

uint16_t take_int16(std::string_view& body) { return read_big_endian<uint16_t>(take_bytes(body, 2).data()); }

/// A count, and that many items of two bytes or more.
template <class Item>
std::vector<Item> take_list(std::string_view& body, Item (&take_item)(std::string_view&)) {
  const size_t count = take_int16(body);
  std::vector<Item> items;
  items.reserve(std::min(count, body.size() / 2));
  while (items.size() < count) items.push_back(take_item(body));
  return items;
}

Format take_format(std::string_view& body) {
  const uint16_t code = take_int16(body);
  if (code > 1) throw protocol_violation(fmt::format("unsupported format code: {}", static_cast<int16_t>(code)));
  return static_cast<Format>(code);
}

std::optional<std::string_view> take_value(std::string_view& body) {
  constexpr uint32_t kNull = UINT32_MAX;
  const uint32_t length = take_int32(body);
  return length == kNull ? std::nullopt : std::optional(take_bytes(body, length));
}

/// A name goes into messages and system relations, which hold only valid text.
std::string_view take_name(std::string_view& body) {
  const std::string_view name = take_string(body);
  if (name.size() > kMaxNameBytes || find_invalid_utf8(name)) {
    throw protocol_violation("invalid name of a statement or portal")
        .with_detail(fmt::format("A name is UTF-8, of at most {} bytes.", kMaxNameBytes));
  }
  return name;
}

void require_end(std::string_view body) {
  if (!body.empty()) throw protocol_violation("message goes on after its last field");
}

}  // namespace

Error protocol_violation(std::string message) { return {sqlstate::kProtocolViolation, std::move(message)}; }

size_t size_limit(Request request) {
  switch (request) {
    case Request::CopyData:
      return kMaxCopyDataBytes;
    case Request::Bind:
    case Request::CopyFail:
    case Request::FunctionCall:
    case Request::Parse:
    case Request::Query:
      return kMaxStatementBytes;
    case Request::Close:
    case Request::CopyDone:
    case Request::Describe:
    case Request::Execute:
    case Request::Flush:
    case Request::Password:
    case Request::Sync:
    case Request::Terminate:
      return kMaxControlBytes;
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

uint32_t take_int32(std::string_view& body) { return read_big_endian<uint32_t>(take_bytes(body, 4).data()); }

std::string_view take_string(std::string_view& body) {
  const size_t end = body.find('\0');
  if (end == std::string_view::npos) throw protocol_violation("unterminated string in message");
  return take_bytes(body, end + 1).substr(0, end);
}

Parse decode_parse(std::string_view body) {
  Parse parse{take_name(body), take_string(body), take_list(body, take_int32)};
  require_end(body);
  return parse;
}

Bind decode_bind(std::string_view body) {
  Bind bind{take_name(body),
            take_name(body),
            {take_list(body, take_format)},
            take_list(body, take_value),
            {take_list(body, take_format)}};
  require_end(body);
  return bind;
}

Target decode_target(std::string_view body) {
  const Target target{static_cast<Target::Kind>(take_bytes(body, 1).front()), take_name(body)};
  if (target.kind != Target::Kind::Statement && target.kind != Target::Kind::Portal) {
    throw protocol_violation(fmt::format("invalid kind of target {}", static_cast<uint8_t>(target.kind)));
  }
  require_end(body);
  return target;
}

Execute decode_execute(std::string_view body) {
  Execute execute{take_name(body)};
  if (const auto max_rows = static_cast<int32_t>(take_int32(body)); max_rows > 0) execute.max_rows = max_rows;
  require_end(body);
  return execute;
}

std::string_view decode_text(std::string_view body) {
  const std::string_view text = take_string(body);
  require_end(body);
  return text;
}

}  // namespace freshet::wire
