#include "server/http/websocket.h"

#include <algorithm>
#include <boost/beast/websocket/stream.hpp>

namespace freshet::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace websocket = beast::websocket;

constexpr std::string_view kSubprotocol = "freshet";

/// Beast would take an error code from its stream for the end of the WebSocket. It keeps the start of a frame in its
/// own buffer until the frame is whole, so a read that is left by an exception can be begun again.
struct NoInput {};

/// A Link as Beast's SyncStream. Output gathers, and input is not waited for.
class Transport {
 public:
  using executor_type = asio::system_executor;

  Transport(const Link& link, std::string_view early_input) : link_(link), early_input_(early_input) {}

  executor_type get_executor() const { return {}; }

  template <class Buffers>
  size_t read_some(const Buffers& buffers, beast::error_code& code) {
    code = {};
    const asio::mutable_buffer into = beast::buffers_front(buffers);
    size_t count = asio::buffer_copy(into, asio::buffer(early_input_));
    early_input_.remove_prefix(count);
    if (count == 0) count = link_.socket.read_available({static_cast<char*>(into.data()), into.size()});
    if (count == 0) throw NoInput();
    heard_at = std::chrono::steady_clock::now();
    return count;
  }

  template <class Buffers>
  size_t write_some(const Buffers& buffers, beast::error_code& code) {
    code = {};
    const size_t start = output_.size();
    output_.resize(start + asio::buffer_size(buffers));
    const size_t count = asio::buffer_copy(asio::buffer(output_) + start, buffers);
    if (output_.size() >= Link::kPieceBytes) flush();
    return count;
  }

  // SyncStream asks for these two, but Beast never calls them.
  template <class Buffers>
  size_t read_some(const Buffers& buffers);
  template <class Buffers>
  size_t write_some(const Buffers& buffers);

  bool has_input() const {
    return !early_input_.empty() || link_.socket.wait_for_input(std::chrono::steady_clock::now());
  }

  void flush() { link_.write(std::exchange(output_, {})); }

  /// The connection ends itself, once the route is done.
  friend void teardown(beast::role_type /*role*/, Transport& /*transport*/, beast::error_code& code) { code = {}; }

  Instant heard_at = std::chrono::steady_clock::now();

 private:
  const Link& link_;
  std::string_view early_input_;
  std::string output_;
};

beast::http::request<beast::http::empty_body> as_beast_has_it(const Request& request) {
  beast::http::request<beast::http::empty_body> copy;
  copy.method_string(request.method);
  copy.version(request.is_http_1_1 ? 11 : 10);
  for (const auto& [name, value] : request.headers) copy.insert(name, value);
  return copy;
}

}  // namespace

struct WebSocket::State {
  explicit State(const Exchange& exchange)
      : patience(exchange.link.patience), transport(exchange.link, exchange.reader.unread()), stream(transport) {}

  /// Beast answers pings and closes as it reads.
  void read_input() {
    char first = 0;
    beast::error_code code;
    try {
      stream.read_some(asio::buffer(&first, 1), code);
    } catch (const NoInput&) {
      return;
    }
    if (!code) close({websocket::close_code::unknown_data, "the server takes no messages"});
    transport.flush();
    throw Error(sqlstate::kConnectionFailure, "the WebSocket is closed");
  }

  void ping_if_silent() {
    const Instant now = std::chrono::steady_clock::now();
    if (pinged_at > transport.heard_at) {
      if (now > pinged_at + patience) throw Error(sqlstate::kConnectionFailure, "the client did not answer a ping");
    } else if (now > transport.heard_at + patience / 2) {
      stream.ping({});
      pinged_at = now;
    }
  }

  void close(const websocket::close_reason& reason) {
    beast::error_code ignored;
    try {
      if (stream.is_open()) stream.close(reason, ignored);
    } catch (const NoInput&) {
      // The client's answer is dropped while the connection lingers.
    } catch (const Error&) {
      // The input has ended, as it does when the server stops, but the client may still be reading.
    }
    transport.flush();
  }

  const std::chrono::milliseconds patience;
  Transport transport;
  websocket::stream<Transport&, /*deflateSupported=*/false> stream;
  Instant pinged_at;
};

WebSocket::WebSocket(Exchange& exchange) : state_(std::make_unique<State>(exchange)) {
  const Request& request = exchange.request;
  const bool named = std::ranges::count(request.header_items("sec-websocket-protocol"), kSubprotocol) > 0;
  auto& stream = state_->stream;
  stream.auto_fragment(false);
  stream.set_option(websocket::stream_base::decorator([named](websocket::response_type& response) {
    response.set(beast::http::field::server, "Freshet");
    if (named) response.set(beast::http::field::sec_websocket_protocol, kSubprotocol);
  }));
  beast::error_code code;
  stream.accept(as_beast_has_it(request), code);
  if (code) {
    throw Refusal(Status::UpgradeRequired,
                  bad_request("this route needs a WebSocket").with_detail(code.message() + "."),
                  {{"Upgrade", "websocket"}, {"Sec-WebSocket-Version", "13"}});
  }
  exchange.response.hand_over();
}

WebSocket::~WebSocket() = default;

void WebSocket::send(std::string_view text) {
  if (state_->stream.is_open()) state_->stream.write(asio::buffer(text));
}

void WebSocket::keep_in_touch() {
  if (state_->transport.has_input()) state_->read_input();
  state_->ping_if_silent();
  state_->transport.flush();
}

void WebSocket::close(Ending ending, std::string_view reason) {
  state_->close({static_cast<websocket::close_code>(ending), reason});
}

}  // namespace freshet::http
