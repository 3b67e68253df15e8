#pragma once

// Readers for the commonest spelling of the commonest types. Each either stores what parse_datum would, or returns
// false to leave the text to it. They load whole words, so kFastParseReach bytes from `text` on must be readable.

#include <bit>
#include <cstdint>
#include <cstring>

#include "common/datum.h"

namespace freshet {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kFastParseReach = 32;

namespace fast_parse {

inline constexpr int64_t kPowersOfTen[] = {1, 10, 100, 1'000, 10'000, 100'000, 1'000'000};

template <class Word = uint64_t>
Word load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The first 1 to 8 bytes of `word` as the values of digits, with zeros in front.
inline uint64_t align_digits(uint64_t word, size_t count) {
  return (word ^ 0x3030303030303030) << (0 - 8 * count) % 64;
}

/// Reads all eight at once. Sets bits in `bad` if any is not a digit.
inline uint64_t aligned_digits(uint64_t word, uint64_t& bad) {
  bad |= (word | (word + 0x7676767676767676)) & 0x8080808080808080;
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  return word * (1 + (uint64_t{10'000} << 32)) >> 32;
}

inline uint64_t digits(uint64_t word, size_t count, uint64_t& bad) {
  return aligned_digits(align_digits(word, count), bad);
}

inline uint32_t two_digits(const char* text, uint32_t limit, uint64_t& bad) {
  const uint32_t tens = static_cast<uint8_t>(text[0] - '0');
  const uint32_t ones = static_cast<uint8_t>(text[1] - '0');
  const uint32_t value = tens * 10 + ones;
  bad |= static_cast<uint64_t>(ones > 9) | static_cast<uint64_t>(value > limit);
  return value;
}

/// YYYY-MM-DD, as days since 1970.
[[gnu::always_inline]] inline int32_t date(const char* text, uint64_t& bad) {
  constexpr uint16_t kDaysBefore[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
  constexpr int32_t kDaysTo1970 = 719'162;
  const auto year = static_cast<uint32_t>(digits(load(text), 4, bad));
  const uint32_t month = two_digits(text + 5, 12, bad);
  const uint32_t day = two_digits(text + 8, 31, bad);
  if (text[4] != '-' || text[7] != '-' || year == 0 || month == 0 || day == 0) bad = 1;
  if (bad != 0) return 0;
  const uint32_t leap = year % (year % 100 == 0 ? 400 : 4) == 0 ? 1 : 0;
  const uint32_t day_of_year = kDaysBefore[month - 1] + (month > 2 ? leap : 0) + day - 1;
  if (day_of_year >= kDaysBefore[month] + (month >= 2 ? leap : 0)) bad = 1;
  const uint32_t past = year - 1;
  return static_cast<int32_t>(past * 365 + past / 4 - past / 100 + past / 400 + day_of_year) - kDaysTo1970;
}

}  // namespace fast_parse

/// An optional minus and up to 18 digits.
template <class T>
struct FastInteger {
  using Datum = T;

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, T* datum) const {
    using namespace fast_parse;
    const uint64_t word = load(text);
    const uint64_t negative = static_cast<char>(word) == '-' ? 1 : 0;
    const uint64_t unsigned_word = word + negative * ('0' - '-');  // The minus becomes a leading zero.
    uint64_t bad = 0;
    uint64_t magnitude = 0;
    if (size <= 8) [[likely]] {
      if (size <= negative) return false;
      magnitude = digits(unsigned_word, size, bad);
    } else {
      if (size - negative > 18) return false;
      size_t done = (size - 1) % 8 + 1;
      magnitude = digits(unsigned_word, done, bad);
      for (; done < size; done += 8) magnitude = magnitude * 100'000'000 + digits(load(text + done), 8, bad);
    }
    const auto value = static_cast<int64_t>((magnitude ^ (0 - negative)) + negative);
    *datum = static_cast<T>(value);
    return bad == 0 && *datum == value;
  }
};

struct FastDate {
  using Datum = int32_t;

  bool operator()(const char* text, size_t size, int32_t* datum) const {
    uint64_t bad = size == 10 ? 0 : 1;
    *datum = fast_parse::date(text, bad);
    return bad == 0;
  }
};

/// YYYY-MM-DD HH:MM:SS, or with a T, then no more decimals than the type keeps, then Z, +HH or +HH:MM if it has a zone.
class FastTimestamp {
 public:
  using Datum = int64_t;

  /// Outside UTC, an instant with no offset is left to parse_datum.
  explicit FastTimestamp(Type type, bool in_utc = true)
      : max_decimals_(type.precision >= 0 && type.precision < 6 ? type.precision : 6),
        zoned_(type.id == TypeId::TimestampTz),
        in_utc_(in_utc) {}

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, int64_t* datum) {
    using namespace fast_parse;
    if (size < kSecondsEnd || size > kFastParseReach) return false;
    // Events come roughly in order of time, so most share their minute with the one before.
    if (((load(text) ^ minute_text_[0]) | (load(text + 8) ^ minute_text_[1])) != 0 && !read_minute(text)) return false;
    uint64_t bad = text[16] == ':' ? 0 : 1;
    int64_t seconds = minute_ + two_digits(text + 17, 59, bad);
    if (zoned_) seconds -= take_zone(text, size, bad);
    int64_t micros = 0;
    if (size > kSecondsEnd) {
      const size_t decimals = size - kSecondsEnd - 1;
      if (text[kSecondsEnd] != '.' || decimals - 1 >= max_decimals_) return false;
      micros = static_cast<int64_t>(digits(load(text + kSecondsEnd + 1), decimals, bad)) * kPowersOfTen[6 - decimals];
    }
    *datum = seconds * kMicrosPerSecond + micros;
    return bad == 0;
  }

 private:
  static constexpr size_t kSecondsEnd = 19;

  [[gnu::always_inline]] bool read_minute(const char* text) {
    using namespace fast_parse;
    uint64_t bad = (text[10] == ' ' || text[10] == 'T') && text[13] == ':' ? 0 : 1;
    const int64_t days = date(text, bad);
    const int64_t minutes = two_digits(text + 11, 23, bad) * 60 + two_digits(text + 14, 59, bad);
    if (bad != 0) return false;
    minute_ = days * 86'400 + minutes * 60;
    minute_text_[0] = load(text);
    minute_text_[1] = load(text + 8);
    return true;
  }

  /// Shortens `size` by the zone, and gives its offset in seconds.
  [[gnu::always_inline]] int64_t take_zone(const char* text, size_t& size, uint64_t& bad) const {
    if (size > kSecondsEnd && text[size - 1] == 'Z') {
      --size;
      return 0;
    }
    const size_t length = text[size - 3] == ':' ? 6 : 3;
    const char* zone = text + size - length;
    if (size - length < kSecondsEnd || (*zone != '+' && *zone != '-')) {
      bad |= in_utc_ ? 0 : 1;
      return 0;
    }
    size -= length;
    int64_t minutes = int64_t{fast_parse::two_digits(zone + 1, 15, bad)} * 60;
    if (length == 6) minutes += fast_parse::two_digits(zone + 4, 59, bad);
    return (*zone == '-' ? -60 : 60) * minutes;
  }

  size_t max_decimals_;
  bool zoned_;
  bool in_utc_;
  uint64_t minute_text_[2] = {fast_parse::load("1970-01-"), fast_parse::load("01 00:00")};
  int64_t minute_ = 0;  ///< In seconds.
};

// Readers of fields that are all alike, in two passes of which the second takes vectors: word() makes a word of each
// field, and value() a datum of each word. Either sets bits in `bad` for a field that is not of the kind.

/// 1 to 8 digits and no sign.
template <class T>
struct ShortNumbers {
  using Datum = T;

  static uint64_t word(const char* text, size_t size, uint64_t& bad) {
    bad |= (size - 1) / sizeof(uint64_t);
    return fast_parse::align_digits(fast_parse::load(text), size);
  }

  static T value(uint64_t word, uint64_t& bad) { return static_cast<T>(fast_parse::aligned_digits(word, bad)); }
};

/// Timestamps with no zone and up to 4 decimals, in the minute of a sample.
class TimesInMinute {
 public:
  using Datum = int64_t;

  /// `time` is the value of the sample.
  TimesInMinute(Type type, const char* sample, int64_t time)
      : minute_text_{fast_parse::load(sample), fast_parse::load(sample + 8)},
        minute_(time - (time % kMicrosPerMinute + kMicrosPerMinute) % kMicrosPerMinute) {
    const int decimals = type.precision >= 0 && type.precision < 4 ? type.precision : 4;
    for (int count = 1; count <= decimals; ++count) bad_sizes_ &= ~(uint64_t{1} << (4 + count));
  }

  /// Of ":SS.ffff", with zeros for the punctuation and for the decimals that are missing.
  uint64_t word(const char* text, size_t size, uint64_t& bad) const {
    using fast_parse::load;
    const size_t rest = size - sizeof minute_text_;
    bad |=
        (load(text) ^ minute_text_[0]) | (load(text + 8) ^ minute_text_[1]) | rest / 16 | (bad_sizes_ >> rest % 16 & 1);
    return (load(text + 16) ^ load(":00.0000")) & ~uint64_t{0} >> (0 - 8 * rest) % 64;
  }

  int64_t value(uint64_t word, uint64_t& bad) const {
    constexpr uint64_t kSeconds = 0x00ffff00;
    constexpr uint64_t kPunctuation = 0xff0000ff;
    const uint64_t ticks =
        fast_parse::aligned_digits((word & ~(kSeconds | kPunctuation)) | (word & kSeconds) << 8, bad);
    bad |= (word & kPunctuation) | (ticks >= 600'000 ? 1 : 0);
    return minute_ + static_cast<int64_t>(ticks * 100);
  }

 private:
  static constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;

  uint64_t minute_text_[2];
  int64_t minute_;
  uint64_t bad_sizes_ = ~(uint64_t{1} << 3);  ///< A bit for each size of what follows the minute.
};

/// Text with no more bytes than the type allows characters.
class FastText {
 public:
  using Datum = String;

  explicit FastText(Type type) : max_size_(type.precision >= 0 ? type.precision : String::kMaxSize) {}

  /// Builds the two words of a String with no branch on its size, which is seldom predictable.
  [[gnu::always_inline]] bool operator()(const char* text, size_t size, String* datum) const {
    using fast_parse::load;
    // The mask of the first n bytes starts n bytes before the zeros.
    static constexpr char kMasks[24] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    const bool is_long = size > String::kInlineSize;
    const char* mask = kMasks + (is_long ? 0 : String::kInlineSize - size);
    const uint64_t rest = load(text + 4) & load(mask + 4);
    const uint64_t words[] = {size | (load(text) & load(mask)) << 32,
                              __builtin_unpredictable(is_long) ? reinterpret_cast<uintptr_t>(text) : rest};
    std::memcpy(static_cast<void*>(datum), words, sizeof words);
    return size <= max_size_;
  }

 private:
  size_t max_size_;
};

}  // namespace freshet
