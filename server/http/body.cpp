#include "server/http/body.h"

#include <fmt/core.h>

#include "common/ascii.h"

namespace freshet::http {

void Body::accept(uint64_t max_bytes) {
  max_bytes_ = max_bytes;
  check_size(request_.content_length.value_or(0));
  request_.check_charset();
  if (const auto expected = request_.header("expect"); expected && request_.is_http_1_1) {
    if (lower_case(*expected) != "100-continue") {
      throw Refusal(Status::ExpectationFailed,
                    unsupported(fmt::format("Expect: {}", *expected), "Only 100-continue is understood."));
    }
    client_waits_ = true;
  }
  const std::string coding = lower_case(request_.header("content-encoding").value_or("identity"));
  if (coding == "gzip" || coding == "x-gzip" || coding == "deflate") {
    inflater_.emplace();
  } else if (coding != "identity") {
    throw Refusal(Status::UnsupportedMediaType,
                  unsupported(fmt::format("the Content-Encoding \"{}\"", coding), "Use gzip, or none."),
                  {{"Accept-Encoding", "gzip, deflate"}});
  }
}

std::optional<std::string_view> Body::read() {
  try {
    if (std::exchange(client_waits_, false)) link_.write("HTTP/1.1 100 Continue\r\n\r\n");
    return inflater_ ? unpack() : receive();
  } catch (const Refusal& refusal) {
    failure_ = refusal;
    throw;
  }
}

std::string Body::read_all() {
  std::string all;
  while (const auto piece = read()) all += *piece;
  return all;
}

std::optional<std::string_view> Body::receive() {
  // A client that keeps sending would otherwise keep a stopping server waiting.
  if (link_.is_interrupted()) throw Error(sqlstate::kConnectionFailure, "the connection was interrupted");
  const std::optional<std::string_view> piece = reader_.read_body();
  if (piece) check_size(received_ += piece->size());
  return piece;
}

std::optional<std::string_view> Body::unpack() {
  while (true) {
    if (const std::string_view piece = inflater_->take(); !piece.empty()) {
      check_size(unpacked_ += piece.size());
      return piece;
    }
    const std::optional<std::string_view> packed = receive();
    if (!packed) break;
    inflater_->give(*packed);
  }
  inflater_->finish();
  return std::nullopt;
}

void Body::check_size(uint64_t bytes) const {
  if (bytes <= max_bytes_) return;
  throw Refusal(Status::ContentTooLarge,
                Error(sqlstate::kProgramLimitExceeded, fmt::format("the body exceeds {} bytes", max_bytes_)));
}

}  // namespace freshet::http
