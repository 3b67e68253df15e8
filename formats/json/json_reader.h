#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/batch.h"
#include "formats/json/json_value.h"
#include "formats/json/member_finder.h"

namespace freshet {

/// Why a record gave no row.
struct JsonFault {
  uint32_t record = 0;
  Error error;             ///< Its position is an offset into the record.
  std::string column;      ///< Empty unless a value does not suit its column.
  std::string_view value;  ///< The first token of that value, in the arena.
};

struct JsonRows {
  Batch rows;  ///< Lies wholly in the arena.
  std::vector<uint32_t> record_of;
  std::vector<JsonFault> faults;  ///< Ascending, one for a record at most.
};

struct JsonLayout {
  Schema fields;
  std::vector<std::vector<std::string>> paths;  ///< As in RecordSpec.
  std::vector<JsonSpelling> spellings;          ///< For each field.
  std::vector<uint32_t> defaulted;              ///< As in CopyFormat.
  std::string time_zone = "UTC";
  bool needs_match = true;  ///< An object with none of the fields is a fault, rather than a row of NULLs.
};

/// Reads records that hold objects, or arrays of objects, a row for each. It goes by tiles that stay in cache: copies
/// some records end to end, finds all their tokens, then each object's members, then converts a column at a time.
/// One thread at a time uses it.
class JsonReader {
 public:
  static constexpr size_t kMaxRecordBytes = size_t{64} << 20;

  /// Rows times columns from one record. A short text could otherwise ask for any number of NULLs.
  static constexpr size_t kMaxRecordValues = size_t{16} << 20;

  explicit JsonReader(JsonLayout layout);

  JsonRows read(std::span<const std::string_view> records, Arena& arena);

 private:
  /// Where a record of the tile lies in its text.
  struct Placed {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  struct Reading;

  void read_tile(Reading& reading, size_t first, size_t count);
  std::string_view place(std::span<const std::string_view> records, Arena& arena);
  void find_rows(Reading& reading, size_t record, Token& token, Placed placed);
  void convert(Reading& reading, size_t first_record, size_t first_row);

  JsonLayout layout_;
  Schema output_;
  MemberFinder finder_;
  JsonTokens tokens_;
  std::vector<Placed> placed_;
  std::vector<Token> slots_;  ///< The finder's, for each row of the tile. Zeros after the first `used_slots_`.
  size_t used_slots_ = 0;
};

}  // namespace freshet
