#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "common/copy_format.h"
#include "formats/json/json_writer.h"

namespace freshet {

/// COPY's formats, outbound. Each call appends what goes in one message: a record, with its newline if it is text.
class CopyEncoder {
 public:
  explicit CopyEncoder(CopyFormat format, std::string time_zone = "UTC");

  /// What precedes the rows, if anything. JSON needs this call, for the names.
  void begin(std::string& out, const Schema& fields);

  void append_header(std::string& out, const Schema& fields);
  void append_row(std::string& out, const Batch& batch, size_t row);

  /// Only the binary format has one.
  void append_trailer(std::string& out);

 private:
  void begin_binary_record(std::string& out, int16_t fields);
  /// Writes a short value that needs no quotes or escapes, and returns its end. Null for any other.
  char* try_bare(char* to, Type type, const void* datum) const;
  void append_escaped(std::string& out, std::string_view text) const;
  void append_csv(std::string& out, std::string_view text, bool force_quote, bool alone) const;

  CopyFormat format_;
  std::string time_zone_;
  std::array<bool, 256> special_{};  ///< The bytes that need a backslash in text, or quotes in CSV.
  std::vector<bool> force_quote_;    ///< By column, up to the last that is forced.
  bool may_quote_plain_ = false;     ///< Numbers and times can have a special byte.
  std::optional<JsonWriter> json_;
  std::string value_;
  bool begun_ = false;
};

}  // namespace freshet
