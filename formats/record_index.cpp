#include "formats/record_index.h"

#include "formats/byte_masks.h"

namespace freshet {
namespace {

/// Room for the results is made once for this many bytes.
constexpr size_t kStripeBytes = 4096;

/// Writes `base` plus the position of each bit, and up to seven numbers of no meaning after them. A loop that ran once
/// for each bit would end with a mispredicted branch in most groups.
[[gnu::always_inline]] inline void write_positions(uint32_t* out, uint32_t base, uint64_t bits) {
  do {
#pragma clang loop unroll(full) vectorize(disable)
    for (int i = 0; i < 8; ++i) {
      // Volatile, or the compiler gathers the numbers into a vector, which is slower than storing each.
      *static_cast<volatile uint32_t*>(out++) = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

}  // namespace

void RecordIndex::Numbers::make_room(size_t more) {
  if (size + more <= capacity) return;
  capacity = std::max(size + more, 2 * capacity);
  auto larger = std::make_unique_for_overwrite<uint32_t[]>(capacity);
  std::copy_n(data.get(), size, larger.get());
  data = std::move(larger);
}

[[gnu::always_inline]] inline void RecordIndex::scan(const CopyFormat& format) {
  const std::string_view text = text_;
  const char delimiter = format.delimiter;
  const char line_end = line_end_;
  const char other_end = line_end == '\n' ? '\r' : '\n';
  Quoting quoting(format);
  uint64_t lines = 0;
  uint64_t not_ascii = 0;
  uint64_t after_other_end = 0;

  for (size_t offset = 0; offset < text.size();) {
    field_starts_.make_room(kStripeBytes + ByteGroup::kSize);
    first_fields_.make_room(kStripeBytes + ByteGroup::kSize);
    uint32_t* const starts = field_starts_.data.get();
    uint32_t* const firsts = first_fields_.data.get();
    size_t fields = field_starts_.size;
    size_t records = first_fields_.size;

    for (const size_t stop = std::min(offset + kStripeBytes, text.size()); offset < stop; offset += ByteGroup::kSize) {
      const ByteGroup group(text, offset);
      const auto [literal, markup] = quoting.next(group);
      if (markup != 0) {
        if (markup_.empty()) markup_.resize(text.size() / ByteGroup::kSize + 1);
        markup_[offset / ByteGroup::kSize] = markup;
      }
      not_ascii |= group.not_ascii();
      const uint64_t all_ends = group.equal(line_end);
      lines += std::popcount(all_ends);
      uint64_t ends = all_ends & ~literal;

      if (const uint64_t all_others = group.equal(other_end); (all_others | after_other_end) != 0) {
        const uint64_t others = all_others & ~literal;
        const uint64_t followers = others << 1 | after_other_end;
        for (uint64_t strays = line_end == '\n' ? followers & ~ends : followers; strays != 0; strays &= strays - 1) {
          stray_line_ends_.push_back(offset + std::countr_zero(strays) - 1);
        }
        after_other_end = others >> 63;
        may_have_crlf_ = line_end == '\n';
      }

      const uint64_t separators = ends | (group.equal(delimiter) & ~literal);
      write_positions(starts + fields, offset + 1, separators);
      do {
        firsts[records] = fields - 1 + std::popcount(separators & (ends ^ (ends - 1)));
        records += ends != 0 ? 1 : 0;
        ends &= ends - 1;
      } while (ends != 0);
      fields += std::popcount(separators);
    }
    field_starts_.size = fields;
    first_fields_.size = records;
  }
  lines_ = lines;
  ascii_ = not_ascii == 0;
}

RecordIndex::RecordIndex(std::string_view text, const CopyFormat& format)
    : text_(text), line_end_(text.ends_with('\r') ? '\r' : '\n') {
  field_starts_.make_room(text.size() / 12 + 2 * kStripeBytes);
  first_fields_.make_room(2 * kStripeBytes);
  field_starts_.data[field_starts_.size++] = 0;
  first_fields_.data[first_fields_.size++] = 0;
  run_vectorized([&]() __attribute__((always_inline)) { scan(format); });
}

std::string_view RecordIndex::field(size_t record, size_t column) const {
  const uint32_t* start = field_starts() + first_field(record) + column;
  return between(start[0], column + 1 == field_count(record) ? without_cr(start[1] - 1) : start[1] - 1);
}

std::optional<size_t> RecordIndex::stray_line_end(size_t from) const {
  const auto found = std::ranges::lower_bound(stray_line_ends_, from);
  return found == stray_line_ends_.end() ? std::nullopt : std::optional<size_t>(*found);
}

uint64_t RecordIndex::line_at(size_t offset) const {
  if (offset >= counted_bytes_) {
    counted_lines_ += std::ranges::count(between(counted_bytes_, offset), line_end_);
  } else {
    counted_lines_ -= std::ranges::count(between(offset, counted_bytes_), line_end_);
  }
  counted_bytes_ = offset;
  return 1 + counted_lines_;
}

}  // namespace freshet
