#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "common/error.h"

namespace freshet {

enum class Format : uint8_t { Text, Binary };

struct ResultColumn {
  std::string name;
  Type type;
  uint32_t relation = 0;  ///< Where the column comes from, if it is a relation's own: that one's OID,
  int16_t number = 0;     ///< and the column's place in it, from 1.
};

using ResultColumns = std::vector<ResultColumn>;

/// The formats of a row, as the protocol gives them: none for all text, one for all columns, or one for each.
struct Formats {
  std::vector<Format> codes;

  bool fit(size_t columns) const { return codes.size() <= 1 || codes.size() == columns; }
  Format operator[](size_t column) const { return codes.empty() ? Format::Text : codes[codes.size() > 1 ? column : 0]; }
};

/// The other end of a session. All calls come on the session's thread. Any may throw an Error, which fails the
/// statement.
class Client {
 public:
  virtual ~Client() = default;

  /// A result: its columns, then its rows in any number of batches, whose weights are all 1.
  virtual void describe(const ResultColumns& columns, const Formats& formats) = 0;
  virtual void rows(const Batch& batch, const Formats& formats) = 0;

  /// Ends each statement that succeeds, with a tag such as "INSERT 0 3". Text with no statement gets no call.
  virtual void complete(std::string_view tag) = 0;

  virtual void notice(const Notice& notice) = 0;

  virtual void begin_copy_in(size_t columns, Format format) = 0;
  /// The next bytes, valid until the next call, or none at the end. Throws if the client gives up or is gone.
  virtual std::optional<std::string_view> read_copy_data() = 0;

  virtual void begin_copy_out(size_t columns, Format format) = 0;
  virtual void write_copy_record(std::string_view record) = 0;
  virtual void end_copy_out() = 0;

  /// Comes before a result that has no end. A client that cannot pass one on throws.
  virtual void begin_subscription() {}

  /// Called now and then while a statement waits. Sends what has gathered, and throws if the client is gone.
  virtual void keep_in_touch() {}

  /// The zone in which times go to this client and come from it as text. The session sets it for each statement.
  std::string time_zone = "UTC";
};

}  // namespace freshet
