#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/http/inflater.h"
#include "server/http/request_reader.h"

namespace freshet::http {

/// The content of a request, unpacked. A client that sent `Expect: 100-continue` is asked for it at the first read, so
/// it is spared the upload if it is refused before.
class Body {
 public:
  Body(const Link& link, RequestReader& reader, const Request& request)
      : link_(link), reader_(reader), request_(request) {}

  /// Comes before any read. Throws unless the body can be taken. `max_bytes` holds before and after unpacking.
  void accept(uint64_t max_bytes);

  /// The next bytes, valid until the next call, or none at the end.
  std::optional<std::string_view> read();

  std::string read_all();

  /// Why a read has failed. It is kept here, since the status is lost when the engine passes an error on.
  const std::optional<Refusal>& failure() const { return failure_; }

 private:
  std::optional<std::string_view> receive();
  std::optional<std::string_view> unpack();
  void check_size(uint64_t bytes) const;

  const Link& link_;
  RequestReader& reader_;
  const Request& request_;
  uint64_t max_bytes_ = 0;
  uint64_t received_ = 0;
  uint64_t unpacked_ = 0;
  bool client_waits_ = false;
  std::optional<Inflater> inflater_;
  std::optional<Refusal> failure_;
};

}  // namespace freshet::http
