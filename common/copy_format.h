#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// What a number counts where it stands for a time.
enum class TimeUnit : uint8_t { Undeclared, Days, Seconds, Milliseconds, Microseconds, Nanoseconds };

/// The options of COPY, with the defaults of the chosen format filled in.
struct CopyFormat {
  enum class Kind : uint8_t { Text, Csv, Binary, Json };
  enum class Header : uint8_t { None, Present, Match, Names };

  Kind kind = Kind::Text;
  Header header = Header::None;
  char delimiter = '\t';
  char quote = '"';
  char escape = '"';
  std::string null = "\\N";
  TimeUnit timestamp_unit = TimeUnit::Undeclared;
  bool skips_bad_rows = false;  ///< ON_ERROR ignore.

  /// Positions among the copied columns.
  std::vector<uint32_t> force_quote;
  std::vector<uint32_t> force_not_null;
  std::vector<uint32_t> force_null;

  /// The copied columns that have a default, if the data may leave columns out. For each, the decoded rows have one
  /// more column after all the others, which is true where the value was left out.
  std::vector<uint32_t> defaulted;

  bool goes_by_names() const { return kind == Kind::Json || header == Header::Names; }

  /// Throws unless the delimiter, the quote, the escape and the text for NULL can be told apart.
  void check_characters() const;
};

/// Takes a unit's name in lower case, or its symbol. Throws 22023 for other text, as the value of `option`.
TimeUnit parse_time_unit(std::string_view option, std::string_view text);

}  // namespace freshet
