#include "formats/record_index.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "formats/byte_masks.h"

namespace freshet {
namespace {

/// Room for the results is made once for this many bytes.
constexpr size_t kStripeBytes = 4096;

/// Writes `base` plus the position of each bit, and up to seven numbers of no meaning after them. A loop that ran once
/// for each bit would end with a mispredicted branch in most groups.
[[gnu::always_inline]] inline void write_positions(std::false_type /*wide*/, uint32_t* out, uint32_t base,
                                                   uint64_t bits) {
  do {
#pragma clang loop unroll(full) vectorize(disable)
    for (int i = 0; i < 8; ++i) {
      // Volatile, or the compiler gathers the numbers into a vector, which is slower than storing each.
      *static_cast<volatile uint32_t*>(out++) = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

#if defined(__x86_64__)
/// The same, with up to sixteen of no meaning.
[[gnu::target(FRESHET_WIDE_TARGET)]] inline void write_positions(std::true_type /*wide*/, uint32_t* out, uint32_t base,
                                                                 uint64_t bits) {
  constexpr int kLanes = 16;
  static constexpr auto kPlaces = [] {
    std::array<uint8_t, ByteGroup::kSize> places{};
    std::iota(places.begin(), places.end(), 0);
    return places;
  }();
  __m512i places = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(kPlaces.data()));
  for (int left = std::popcount(bits);; left -= kLanes, out += kLanes) {
    const __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
    _mm512_storeu_si512(out, _mm512_add_epi32(widened, _mm512_set1_epi32(static_cast<int>(base))));
    if (left <= kLanes) return;
    places = _mm512_alignr_epi32(places, places, kLanes / sizeof(uint32_t));
  }
}
#endif

/// Where a scan writes, and how many it has written.
struct Marks {
  uint32_t* starts;
  uint32_t* firsts;
  size_t fields;
  size_t records;

  /// `separators` includes the `ends`.
  [[gnu::always_inline]] void add(auto wide, size_t offset, uint64_t separators, uint64_t ends) {
    write_positions(wide, starts + fields, offset + 1, separators);
    do {
      firsts[records] = fields - 1 + std::popcount(separators & (ends ^ (ends - 1)));
      records += ends != 0 ? 1 : 0;
      ends &= ends - 1;
    } while (ends != 0);
    fields += std::popcount(separators);
  }
};

/// Scans whole groups of ASCII with LF for line ends, up to the first that has a CR or the `opener`, and returns the
/// offset of that. It is a function of its own so that all its state stays in registers.
[[gnu::noinline]] size_t scan_plain(std::string_view text, size_t offset, char delimiter, char opener, Marks& done) {
  return run_vectorized([=, &done](auto wide) __attribute__((always_inline)) {
    constexpr size_t kPrefetchedBytes = 1024;  // Another core may have written them.
    Marks marks = done;
    const char* const bytes = text.data();
    const size_t size = text.size();
    size_t at = offset;
    for (const auto [separator, special] = std::pair(delimiter, opener); at + ByteGroup::kSize <= size;
         at += ByteGroup::kSize) {
      __builtin_prefetch(bytes + at + kPrefetchedBytes);
      const ByteGroup group({bytes + at, ByteGroup::kSize}, 0);
      if ((group.equal(special) | group.equal('\r') | group.not_ascii()) != 0) break;
      const uint64_t ends = group.equal('\n');
      marks.add(wide, at, ends | group.equal(separator), ends);
    }
    done = marks;
    return at;
  });
}

}  // namespace

void RecordIndex::Numbers::make_room(size_t more) {
  if (size + more <= capacity) return;
  capacity = std::max(size + more, 2 * capacity);
  auto larger = std::make_unique_for_overwrite<uint32_t[]>(capacity);
  std::copy_n(data.get(), size, larger.get());
  data = std::move(larger);
}

[[gnu::always_inline]] inline void RecordIndex::scan(const CopyFormat& format, auto wide) {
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
    Marks marks{field_starts_.data.get(), first_fields_.data.get(), field_starts_.size, first_fields_.size};
    const size_t stop = std::min(offset + kStripeBytes, text.size());
    if (line_end == '\n' && after_other_end == 0 && quoting.is_outside()) {
      Marks plain = marks;
      offset = scan_plain(text.substr(0, stop), offset, delimiter, Quoting::opener(format), plain);
      lines += plain.records - marks.records;
      marks = plain;
    }
    for (; offset < stop; offset += ByteGroup::kSize) {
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

      marks.add(wide, offset, ends | (group.equal(delimiter) & ~literal), ends);
    }
    field_starts_.size = marks.fields;
    first_fields_.size = marks.records;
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
  run_vectorized([&](auto wide) __attribute__((always_inline)) { scan(format, wide); });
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
