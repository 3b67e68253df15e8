#pragma once

// The messages that a client sends after the startup packet. Decoding needs no socket, and views point into the body.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "engine/client.h"

namespace freshet::wire {

/// A message's first byte.
enum class Request : char {
  Bind = 'B',
  Close = 'C',
  CopyData = 'd',
  CopyDone = 'c',
  CopyFail = 'f',
  Describe = 'D',
  Execute = 'E',
  Flush = 'H',
  FunctionCall = 'F',
  Parse = 'P',
  Password = 'p',
  Query = 'Q',
  Sync = 'S',
  Terminate = 'X',
};

inline constexpr size_t kMaxNameBytes = 1000;
inline constexpr size_t kMaxControlBytes = 10'000;
inline constexpr size_t kMaxStatementBytes = size_t{256} << 20;
inline constexpr size_t kMaxCopyDataBytes = size_t{1} << 30;

Error protocol_violation(std::string message);

/// The most bytes in the body of such a message. Throws if there is no such message.
size_t size_limit(Request request);

/// The size of the body that follows four bytes of length. Throws if it is beyond `limit`.
size_t body_size(std::string_view length_field, size_t limit, std::string_view what);

/// These take a field off the front of a body.
uint32_t take_int32(std::string_view& body);
std::string_view take_string(std::string_view& body);

struct Parse {
  std::string_view statement;
  std::string_view sql;
  std::vector<uint32_t> parameter_oids;  ///< 0 leaves a type to the server.
};

struct Bind {
  std::string_view portal;
  std::string_view statement;
  Formats parameter_formats;
  std::vector<std::optional<std::string_view>> parameters;
  Formats result_formats;
};

/// What a Describe or a Close is about.
struct Target {
  enum class Kind : char { Statement = 'S', Portal = 'P' };

  Kind kind = Kind::Statement;
  std::string_view name;
};

struct Execute {
  std::string_view portal;
  std::optional<uint64_t> max_rows;
};

/// Each throws an Error unless the whole body is well formed.
Parse decode_parse(std::string_view body);
Bind decode_bind(std::string_view body);
Target decode_target(std::string_view body);
Execute decode_execute(std::string_view body);
std::string_view decode_text(std::string_view body);  ///< Of Query and CopyFail.

}  // namespace freshet::wire
