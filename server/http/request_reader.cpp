#include "server/http/request_reader.h"

#include <fmt/core.h>

#include <boost/beast/http/basic_parser.hpp>
#include <cstring>

#include "common/ascii.h"

namespace freshet::http {
namespace {

namespace beast = boost::beast;

Refusal head_too_large() {
  return {Status::HeaderFieldsTooLarge,
          Error(sqlstate::kProgramLimitExceeded,
                fmt::format("the request line and the headers exceed {} bytes", RequestReader::kMaxHeadBytes))};
}

Error malformed(std::string_view cause) { return bad_request(fmt::format("malformed HTTP request: {}", cause)); }

/// A target may be a whole URL, as clients send it to a proxy.
void set_target(Request& request, std::string_view target) {
  if (const size_t scheme = target.find("://"); !target.starts_with('/') && scheme != std::string_view::npos) {
    target.remove_prefix(std::min(target.size(), target.find_first_of("/?", scheme + 3)));
  }
  const size_t mark = target.find('?');
  request.path = target.substr(0, mark);
  if (mark != std::string_view::npos) request.query = target.substr(mark + 1);
}

/// Beast takes a request in a transfer coding that it does not know for one with no body, and the body for the next.
void check_framing(const Request& request) {
  const auto coding = request.header("transfer-encoding");
  if (!coding || (request.is_http_1_1 && lower_case(*coding) == "chunked")) return;
  throw Refusal(Status::NotImplemented, unsupported(fmt::format("the Transfer-Encoding \"{}\"", *coding),
                                                    "Send a Content-Length, or plain chunks in HTTP/1.1."));
}

}  // namespace

/// Each call of put() gives at most one piece of the body, which stays where it is in the input.
class RequestReader::Parser final : public beast::http::basic_parser<true> {
 public:
  Parser() {
    header_limit(kMaxHeadBytes);
    body_limit(UINT64_MAX);
  }

  Request request;
  std::string_view piece;

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    request.method = method;
    request.is_http_1_1 = version == 11;
    set_target(request, target);
  }

  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    if (!is_header_done()) request.headers.emplace_back(lower_case(name), value);
  }

  size_t on_body_impl(Text body, Code&) override { return (piece = body).size(); }
  size_t on_chunk_body_impl(uint64_t, Text body, Code&) override { return (piece = body).size(); }

  void on_response_impl(int, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Code&) override {}
  void on_chunk_header_impl(uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

RequestReader::RequestReader(const Link& link)
    : link_(link), buffer_(std::make_unique_for_overwrite<char[]>(Link::kPieceBytes)) {}

RequestReader::~RequestReader() = default;

bool RequestReader::await(Instant deadline) {
  try {
    // Some clients add a line end to a body.
    while (unread_.find_first_not_of("\r\n") == std::string_view::npos) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      unread_ = {};
      fill(deadline);
    }
  } catch (const Error&) {
    return false;
  }
  unread_.remove_prefix(unread_.find_first_not_of("\r\n"));
  return true;
}

Request RequestReader::read_head(Instant deadline) {
  parser_ = std::make_unique<Parser>();
  // Beast's own limit holds for one call, not for a head that comes in pieces.
  for (size_t parsed = 0; !parser_->is_header_done();) {
    const size_t before = unread_.size();
    const bool enough = parse_some();
    parsed += before - unread_.size();
    if (parsed > kMaxHeadBytes) throw head_too_large();
    if (!enough) fill(deadline);
  }
  Request request = std::move(parser_->request);
  request.keep_alive = parser_->keep_alive();
  if (const auto length = parser_->content_length()) request.content_length = *length;
  check_framing(request);
  return request;
}

std::optional<std::string_view> RequestReader::read_body() {
  while (!parser_->is_done()) {
    if (!parse_some()) fill(from_now(link_.patience));
    if (!parser_->piece.empty()) return std::exchange(parser_->piece, {});
  }
  return std::nullopt;
}

bool RequestReader::skip_body() {
  try {
    while (!failed_ && !parser_->is_done() && parse_some()) continue;
  } catch (const Error&) {
    return false;
  }
  return !failed_ && parser_->is_done();
}

bool RequestReader::parse_some() {
  if (unread_.empty()) return false;
  beast::error_code code;
  unread_.remove_prefix(parser_->put(boost::asio::const_buffer(unread_.data(), unread_.size()), code));
  if (!code || code == beast::http::error::need_more) return !code;
  failed_ = true;
  if (code == beast::http::error::header_limit) throw head_too_large();
  throw malformed(code.message());
}

void RequestReader::fill(Instant deadline) {
  const size_t kept = unread_.size();
  failed_ = true;
  if (kept == Link::kPieceBytes) throw malformed("a chunk's header or the trailer is too long");
  if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
  unread_ = {buffer_.get(), kept + link_.read({buffer_.get() + kept, Link::kPieceBytes - kept}, deadline)};
  failed_ = false;
}

}  // namespace freshet::http
