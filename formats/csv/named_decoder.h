#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/copy_decoder.h"

namespace freshet {

/// As CopyDecoder, for HEADER names: the header says which columns the data has, in any order and ASCII letter case.
/// The others are NULL, and flagged as CopyFormat::defaulted says.
class NamedCopyDecoder {
 public:
  NamedCopyDecoder(std::string relation, Schema fields, CopyFormat format, std::string time_zone = "UTC");

  /// Takes the bytes of the first block, before any is decoded. If the header is wrong, decode() says so.
  void read_header(std::string_view bytes);

  DecodedBlock decode(const CopyBlock& block, Arena& arena) const { return decode(block.bytes, block.first, arena); }
  DecodedBlock decode(std::string_view bytes, bool first, Arena& arena) const;
  uint64_t line_of_row(const CopyBlock& block, size_t row) const;

 private:
  /// Fills `sources_`, and returns the data's own columns. Throws.
  Schema match(const std::vector<std::string>& names, std::string_view line);

  std::string relation_;
  Schema fields_;
  CopyFormat format_;
  std::string time_zone_;
  std::vector<std::optional<uint32_t>> sources_;  ///< For each field, where the data has it.
  std::optional<CopyDecoder> by_position_;
  std::optional<CopyFailure> header_failure_;
};

}  // namespace freshet
