#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "server/http/link.h"
#include "server/http/request.h"

namespace freshet::http {

/// Takes the requests of a connection apart, one after another. After it has thrown, no further request can be found.
class RequestReader {
 public:
  /// Of the request line and the headers together.
  static constexpr size_t kMaxHeadBytes = size_t{16} << 10;

  explicit RequestReader(const Link& link);
  ~RequestReader();

  /// Waits for the start of a request. False if the client leaves or stays silent.
  bool await(Instant deadline);

  Request read_head(Instant deadline);

  /// The next piece, without the framing of chunks and valid until the next call, or none at the end.
  std::optional<std::string_view> read_body();

  /// Drops as much of the body as has come already. Returns whether the next request can be read.
  bool skip_body();

  /// What has come after the request, for a connection that changes its protocol.
  std::string_view unread() const { return unread_; }

 private:
  class Parser;

  /// Returns false if more input is needed.
  bool parse_some();
  void fill(Instant deadline);

  const Link& link_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;
  bool failed_ = false;
};

}  // namespace freshet::http
