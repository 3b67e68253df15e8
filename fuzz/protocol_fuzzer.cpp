// The input is all that a client sends: startup packets until one logs in, and then messages.

#include <vector>

#include "fuzz/target.h"
#include "server/wire/messages.h"
#include "server/wire/startup.h"

namespace freshet::fuzz {
namespace {

using wire::Request;

constexpr size_t kLengthBytes = 4;

/// A copy of just the right size, so that reading past its end is caught. None if the input ends first.
std::optional<std::vector<char>> take_body(std::string_view& input, size_t limit) {
  if (input.size() < kLengthBytes) return std::nullopt;
  const size_t size = wire::body_size(input.substr(0, kLengthBytes), limit, "message");
  require(size <= limit, "a body is within its limit");
  if (input.size() - kLengthBytes < size) return std::nullopt;
  const std::string_view body = input.substr(kLengthBytes, size);
  input.remove_prefix(kLengthBytes + size);
  return std::vector(body.begin(), body.end());
}

void require_within(std::string_view field, std::string_view body) {
  require(field.empty() || (field.begin() >= body.begin() && field.end() <= body.end()), "a field lies in its message");
}

void check_bind(std::string_view body) {
  const wire::Bind bind = wire::decode_bind(body);
  require_within(bind.portal, body);
  require_within(bind.statement, body);
  const size_t formats = bind.parameter_formats.codes.size();
  require(formats <= 1 || formats == bind.parameters.size(), "each parameter has a format");
  for (const auto& parameter : bind.parameters) require_within(parameter.value_or(""), body);
}

void decode(Request request, std::string_view body) {
  switch (request) {
    case Request::Parse:
      return require_within(wire::decode_parse(body).sql, body);
    case Request::Bind:
      return check_bind(body);
    case Request::Describe:
    case Request::Close:
      return require_within(wire::decode_target(body).name, body);
    case Request::Execute:
      return require_within(wire::decode_execute(body).portal, body);
    case Request::Query:
    case Request::CopyFail:
      return require_within(wire::decode_text(body), body);
    default:
      return;
  }
}

}  // namespace

void run(std::string_view input) {
  for (bool logged_in = false; !logged_in;) {
    const auto packet = take_body(input, wire::kMaxControlBytes);
    if (!packet) return;
    logged_in = std::holds_alternative<wire::Login>(wire::parse_startup({packet->data(), packet->size()}));
  }
  while (!input.empty()) {
    const auto request = static_cast<Request>(input.front());
    input.remove_prefix(1);
    const auto body = take_body(input, wire::size_limit(request));
    if (!body) return;
    decode(request, {body->data(), body->size()});
  }
}

}  // namespace freshet::fuzz
