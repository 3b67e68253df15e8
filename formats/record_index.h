#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/copy_format.h"

namespace freshet {

/// Where the records and fields of a block lie, found in one pass over its bytes. Fields are numbered through the
/// whole text.
class RecordIndex {
 public:
  /// `text` is shorter than 4 GB and outlives the index. Its last byte says how its lines end, as in a CopyBlock.
  RecordIndex(std::string_view text, const CopyFormat& format);

  std::string_view text() const { return text_; }
  char line_end() const { return line_end_; }
  uint64_t lines() const { return lines_; }
  bool has_markup() const { return !markup_.empty(); }
  bool may_have_crlf() const { return may_have_crlf_; }
  bool is_ascii() const { return ascii_; }

  /// The offset of the first bare CR at or after `from` in data whose lines end with LF, or the other way round.
  std::optional<size_t> stray_line_end(size_t from = 0) const;

  /// Those that have their line end. Bytes may remain after them, from record_start(records()) on.
  size_t records() const { return first_fields_.size - 1; }
  uint32_t first_field(size_t record) const { return first_fields_.data[record]; }
  std::span<const uint32_t> first_fields() const { return {first_fields_.data.get(), first_fields_.size}; }
  size_t field_count(size_t record) const { return first_field(record + 1) - first_field(record); }
  size_t record_start(size_t record) const { return field_starts()[first_field(record)]; }

  /// Without its line end.
  std::string_view record(size_t record) const {
    return between(record_start(record), without_cr(record_start(record + 1) - 1));
  }

  /// As it stands in the data, with any quotes and escapes.
  std::string_view field(size_t record, size_t column) const;

  /// Field i ends one byte before field i + 1 starts.
  const uint32_t* field_starts() const { return field_starts_.data.get(); }

  /// Steps back from the offset of a line end, if that is the second half of a CRLF.
  size_t without_cr(size_t end) const { return may_have_crlf_ && end > 0 && text_[end - 1] == '\r' ? end - 1 : end; }

  /// Whether these bytes have no quote or escape.
  bool is_plain(size_t begin, size_t end) const {
    if (markup_.empty() || begin >= end) return true;
    size_t word = begin / 64;
    uint64_t bits = markup_[word] & (~uint64_t{0} << begin % 64);
    while (bits == 0 && word < (end - 1) / 64) bits = markup_[++word];
    return bits == 0 || word * 64 + __builtin_ctzll(bits) >= end;
  }

  /// From 1. Takes time in proportion to the distance from the last call's offset.
  uint64_t line_at(size_t offset) const;

 private:
  /// Unlike a vector, it may be written past its size and does not clear what it allocates.
  struct Numbers {
    std::unique_ptr<uint32_t[]> data;
    size_t size = 0;
    size_t capacity = 0;

    void make_room(size_t more);
  };

  std::string_view between(size_t begin, size_t end) const { return text_.substr(begin, end - begin); }
  void scan(const CopyFormat& format, auto wide);

  std::string_view text_;
  char line_end_;
  Numbers field_starts_;
  Numbers first_fields_;
  std::vector<uint64_t> markup_;  ///< A bit for each byte; empty if none is set.
  uint64_t lines_ = 0;
  std::vector<uint32_t> stray_line_ends_;
  mutable size_t counted_bytes_ = 0;
  mutable uint64_t counted_lines_ = 0;
  bool may_have_crlf_ = false;
  bool ascii_ = true;
};

}  // namespace freshet
