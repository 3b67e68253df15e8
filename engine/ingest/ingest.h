#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace freshet {

class SessionState;

struct IngestRequest {
  std::string copy;  ///< One COPY ... FROM STDIN.

  /// For as long as engine/ingest/keys.h says, a further request of the role with this key adds nothing to the
  /// relation.
  std::optional<std::string> key;

  /// With a key: reads whatever is left of the data, and gives a digest of all that decides which rows it holds.
  std::function<std::string()> digest;
};

struct IngestAnswer {
  enum class Outcome : uint8_t {
    Added,
    Repeated,  ///< The rows, and the notices that the client has got, are those of the first request with the key.
    KeyTaken,  ///< By a request with another digest.
  };

  Outcome outcome = Outcome::Added;
  uint64_t rows = 0;
};

/// What Session::ingest() does. Returns once the rows are durable.
IngestAnswer run_ingest(SessionState& session, const IngestRequest& request);

}  // namespace freshet
