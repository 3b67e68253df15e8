#pragma once

// COPY's JSON format, inbound, in the two stages that copy_decoder.h has for text. The data is objects and arrays of
// objects, one after another, laid out in any way. Each object is a record.

#include <optional>
#include <string>
#include <vector>

#include "formats/copy_decoder.h"
#include "formats/json/json_reader.h"

namespace freshet {

struct JsonBlock {
  struct Extent {
    size_t begin = 0;
    size_t end = 0;
  };

  std::string bytes;
  std::vector<Extent> records;
  std::optional<Error> flaw;  ///< What is wrong after the records. Its position is an offset into the bytes.
};

/// Only counts brackets, and leaves the rest of the grammar to the decoder. A broken record ends at the first line that
/// can only be another's start.
class JsonCopySplitter {
 public:
  /// As in CopySplitter.
  std::optional<JsonBlock> feed(std::string_view bytes);
  std::optional<JsonBlock> finish();
  bool met_end_marker() const { return met_end_marker_; }

 private:
  enum class Place : uint8_t { Outside, ArrayStart, AfterElement, AfterComma };

  std::optional<JsonBlock> cut(bool at_end);

  /// Takes what starts at `at`, which is no space. Returns its end, or nothing if more data is needed. Throws.
  std::optional<size_t> take(size_t at, bool at_end, JsonBlock& block);

  std::string pending_;
  size_t cut_at_ = CopySplitter::kBlockBytes;
  Place place_ = Place::Outside;
  bool first_ = true;
  bool ended_ = false;
  bool met_end_marker_ = false;
};

/// As CopyDecoder.
class JsonCopyDecoder {
 public:
  JsonCopyDecoder(const Schema& fields, const CopyFormat& format, std::string time_zone = "UTC");

  DecodedBlock decode(const JsonBlock& block, Arena& arena) const { return decode(block, skips_bad_rows_, arena); }
  uint64_t line_of_row(const JsonBlock& block, size_t row) const;

 private:
  DecodedBlock decode(const JsonBlock& block, bool skips, Arena& arena) const;

  JsonLayout layout_;
  bool skips_bad_rows_;
};

}  // namespace freshet
