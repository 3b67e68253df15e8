#pragma once

// COPY's text and CSV formats, inbound. One thread cuts the bytes into blocks of whole records; any number of threads
// then decode blocks.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "common/copy_format.h"
#include "common/error.h"

namespace freshet {

/// Whole records. In text, the last byte is the one that ends lines in this data: LF (which a CR may precede) or CR.
struct CopyBlock {
  std::string bytes;
  bool first = false;  ///< It starts the data, so it may hold a byte order mark and the header.
};

class CopySplitter {
 public:
  static constexpr size_t kBlockBytes = size_t{256} << 10;
  /// A block has room for so many beyond its size, so that it is seldom moved.
  static constexpr size_t kBestFedBytes = size_t{60} << 10;
  static constexpr size_t kMaxRecordBytes = size_t{64} << 20;

  explicit CopySplitter(const CopyFormat& format);

  /// Takes the next bytes, cut anywhere. Gives a block once about kBlockBytes have gathered. A record that outgrows
  /// kMaxRecordBytes is given as it stands, and the decoder refuses it. The line `\.` and all after it are dropped.
  std::optional<CopyBlock> feed(std::string_view bytes);

  /// At the end of the data: what is left, if anything.
  std::optional<CopyBlock> finish();

  bool met_end_marker() const { return met_end_marker_; }

 private:
  std::optional<CopyBlock> cut(bool at_end);

  CopyFormat format_;
  std::string pending_;  ///< Starts with a record.
  size_t cut_at_ = kBlockBytes;
  std::optional<char> line_end_;  ///< Known once the first line has ended.
  bool first_ = true;
  bool ended_ = false;
  bool met_end_marker_ = false;
};

/// What was wrong, and where in the block. The caller knows how many lines came before.
struct CopyFailure {
  Error error;
  uint64_t line = 0;        ///< From 1.
  std::string detail;       ///< What follows the line in the error's context, such as `, column ts: "noon"`.
  std::string_view record;  ///< In the block. Known if the record was skipped.

  /// One line for a dead letter: the message, the column and the hint.
  std::string reason() const;
};

struct RowOrigin {
  std::string_view record;  ///< In the block.
  uint64_t line = 0;
};

struct DecodedBlock {
  Batch rows;          ///< Points into the block and the arena.
  uint64_t lines = 0;  ///< Lines of the data that the block took.
  std::optional<CopyFailure> failure;

  /// These two are filled if the format skips bad rows. What leaves the rest of the data in doubt is a failure still.
  std::vector<CopyFailure> skipped;
  std::vector<RowOrigin> origins;
};

class CopyDecoder {
 public:
  /// A NULL in a field that is not nullable is a not-null violation of `relation`.
  CopyDecoder(std::string relation, Schema fields, CopyFormat format, std::string time_zone = "UTC");

  /// Checks the encoding, and stops at the first bad record or skips them all. Safe to call from several threads.
  DecodedBlock decode(const CopyBlock& block, Arena& arena) const { return decode(block.bytes, block.first, arena); }
  DecodedBlock decode(std::string_view bytes, bool first, Arena& arena) const;

  /// The line of the block, from 1, that holds a row which decode() gave. For errors that are found later.
  uint64_t line_of_row(const CopyBlock& block, size_t row) const;

 private:
  std::string relation_;
  Schema fields_;
  CopyFormat format_;
  std::string time_zone_;
};

}  // namespace freshet
