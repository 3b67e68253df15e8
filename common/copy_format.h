#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace freshet {

/// The options of COPY, with the defaults of the chosen format filled in.
struct CopyFormat {
  enum class Kind : uint8_t { Text, Csv, Binary };
  enum class Header : uint8_t { None, Present, Match };

  Kind kind = Kind::Text;
  Header header = Header::None;
  char delimiter = '\t';
  char quote = '"';
  char escape = '"';
  std::string null = "\\N";

  /// Positions among the copied columns.
  std::vector<uint32_t> force_quote;
  std::vector<uint32_t> force_not_null;
  std::vector<uint32_t> force_null;
};

}  // namespace freshet
