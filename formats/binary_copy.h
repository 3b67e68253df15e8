#pragma once

// COPY's binary format, inbound, in the two stages that copy_decoder.h has for text. Numbers are big-endian.
//
//   header   the signature, 32 bits of flags, and an extension with its length in 32 bits
//   record   the number of fields in 16 bits, then for each its length in 32 bits (-1 for NULL) and its bytes
//   trailer  -1 in place of a number of fields. It may be missing.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/copy_decoder.h"

namespace freshet {

inline constexpr std::string_view kBinaryCopySignature{"PGCOPY\n\xff\r\n\0", 11};
inline constexpr int16_t kBinaryCopyTrailer = -1;

/// Gives blocks of whole records, without the header, for which it throws if that is wrong. The last block may end
/// with the trailer, or with bytes that are no record; the decoder judges those.
class BinaryCopySplitter {
 public:
  explicit BinaryCopySplitter(size_t columns) : columns_(columns) {}

  std::optional<CopyBlock> feed(std::string_view bytes);
  std::optional<CopyBlock> finish();

 private:
  bool drop_header();

  size_t columns_;
  std::string pending_;
  size_t whole_bytes_ = 0;                ///< The records at the start of pending_.
  std::optional<size_t> extension_left_;  ///< Known once the fixed part of the header has come.
  bool ended_ = false;
};

/// As CopyDecoder, with a record counted as a line.
class BinaryCopyDecoder {
 public:
  BinaryCopyDecoder(std::string relation, Schema fields) : relation_(std::move(relation)), fields_(std::move(fields)) {}

  DecodedBlock decode(const CopyBlock& block, Arena& arena) const;
  static uint64_t line_of_row(const CopyBlock& /*block*/, size_t row) { return row + 1; }

 private:
  std::string relation_;
  Schema fields_;
};

}  // namespace freshet
