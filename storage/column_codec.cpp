#include "storage/column_codec.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "common/vectors.h"
#include "storage/text_bytes.h"

// A column is its Layout in a byte, a byte that says whether it has NULLs, a byte a row if it has, and its values.
//
// A run of words is a width of 0, 1, 2, 4 or 8 in a byte, the first word, and then each word's difference from the
// first as a signed integer of that width. Values of a fixed size are a run for each word that they are made of.
// Text is the prefix that all values share, with its length in a varint, then a run of the lengths of what follows it
// in each, and then those bytes. A NULL is stored as some other value of the column, or as the prefix alone.

namespace freshet {
namespace {

/// The unsigned word that values of type T are cut into.
template <class T>
using WordOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <class Body>
void with_signed_type(size_t width, const Body& body) {
  switch (width) {
    case 1:
      return body(int8_t{});
    case 2:
      return body(int16_t{});
    case 4:
      return body(int32_t{});
    case 8:
      return body(int64_t{});
    default:
      Reader::corrupt();
  }
}

char* extend(std::string& out, size_t bytes) {
  out.resize(out.size() + bytes);
  return out.data() + out.size() - bytes;
}

/// `word_at` is taken by value, so that the compiler sees that no store changes it, and uses vector instructions.
template <class Word>
void append_run(std::string& out, size_t rows, auto word_at) {
  const Word base = word_at(0);
  // Its highest bit is the highest that is not a mere copy of the sign, plus one.
  const Word changes = run_vectorized([=]() __attribute__((always_inline)) {
    Word bits = 0;
    for (size_t i = 0; i < rows; ++i) {
      const Word difference = word_at(i) - base;
      bits |= static_cast<Word>(difference ^ (difference << 1));
    }
    return bits;
  });
  const size_t width = changes == 0 ? 0 : std::bit_ceil(static_cast<size_t>(std::bit_width(changes) + 7) / 8);
  out.push_back(static_cast<char>(width));
  out += bytes_of(base);
  if (width == 0) return;
  with_signed_type(width, [&]<class Narrow>(Narrow) {
    const auto narrow = [](char* __restrict to, size_t count, Word first, auto at) __attribute__((always_inline)) {
      for (size_t i = 0; i < count; ++i) store_bytes(to + i * sizeof(Narrow), static_cast<Narrow>(at(i) - first));
    };
    char* const start = extend(out, rows * width);
    run_vectorized([&]() __attribute__((always_inline)) { narrow(start, rows, base, word_at); });
  });
}

template <class Word, class Narrow, size_t Stride>
[[gnu::always_inline]] inline void widen(const char* __restrict from, size_t rows, Word base, char* __restrict to) {
  for (size_t i = 0; i < rows; ++i) {
    store_bytes(to + i * Stride, static_cast<Word>(base + load_bytes<Narrow>(from + i * sizeof(Narrow))));
  }
}

/// Stores the words `Stride` bytes apart.
template <class Word, size_t Stride>
void read_run(std::string_view& bytes, size_t rows, char* to) {
  const auto width = static_cast<uint8_t>(take(bytes, 1).front());
  const auto base = load_bytes<Word>(take(bytes, sizeof(Word)).data());
  if (width == 0) {
    for (size_t i = 0; i < rows; ++i) store_bytes(to + i * Stride, base);
    return;
  }
  const char* from = take(bytes, rows * width).data();
  with_signed_type(width, [&]<class Narrow>(Narrow) {
    run_vectorized([=]() __attribute__((always_inline)) { widen<Word, Narrow, Stride>(from, rows, base, to); });
  });
}

template <class T>
void append_values(std::string& out, const T* values, const uint8_t* nulls, size_t rows) {
  using Word = WordOf<T>;
  const size_t present = nulls != nullptr ? std::find(nulls, nulls + rows, 0) - nulls : 0;
  for (size_t offset = 0; offset < sizeof(T); offset += sizeof(Word)) {
    const char* words = reinterpret_cast<const char*>(values) + offset;
    const auto word_at = [words](size_t row) { return load_bytes<Word>(words + row * sizeof(T)); };
    if (nulls == nullptr) {
      append_run<Word>(out, rows, word_at);
    } else {
      const Word filler = present < rows ? word_at(present) : 0;
      append_run<Word>(out, rows, [=](size_t row) {
        const Word word = word_at(row);
        return nulls[row] != 0 ? filler : word;
      });
    }
  }
}

/// What all texts start with, as URLs and paths do, if leaving it out repays the copying when they are read.
std::string_view shared_prefix(const String* values, const uint8_t* nulls, size_t rows) {
  constexpr size_t kMinSize = 8;
  std::optional<std::string_view> prefix;
  for (size_t row = 0; row < rows; ++row) {
    if (nulls != nullptr && nulls[row] != 0) continue;
    const std::string_view text = values[row].view();
    if (prefix && text.starts_with(*prefix)) continue;
    prefix = prefix ? prefix->substr(0, common_prefix_size(*prefix, text)) : text;
    if (prefix->size() < kMinSize) return {};
  }
  return prefix.value_or("");
}

/// Copies so many bytes of each text, after the first `skipped`. It may write kInlineSize bytes too many.
[[gnu::always_inline]] inline void copy_texts(std::false_type /*wide*/, char* to, const String* values,
                                              std::span<const uint32_t> sizes, size_t skipped) {
  for (const uint32_t size : sizes) {
    if (size != 0 && skipped == 0) {
      copy_text(to, *values);
    } else if (size != 0) {
      std::memcpy(to, values->data() + skipped, size);
    }
    to += size;
    ++values;
  }
}

#if defined(__x86_64__)
/// Masks take the place of branches on the size, which is seldom predictable.
[[gnu::target(FRESHET_WIDE_TARGET)]] void copy_texts(std::true_type /*wide*/, char* to, const String* values,
                                                     std::span<const uint32_t> sizes, size_t skipped) {
  constexpr uint32_t kWidth = sizeof(__m512i);
  const auto copy_by = [&]<uint32_t kVectors>() __attribute__((always_inline, target(FRESHET_WIDE_TARGET))) {
    for (const uint32_t size : sizes) {
      const char* from = values++->data() + skipped;
      if (size > kVectors * kWidth) [[unlikely]] {
        std::memcpy(to, from, size);
      } else {
        for (uint32_t at = 0; at < kVectors * kWidth; at += kWidth) {
          const uint64_t mask = _bzhi_u64(~uint64_t{0}, size - std::min(size, at));
          _mm512_mask_storeu_epi8(to + at, mask, _mm512_maskz_loadu_epi8(mask, from + at));
        }
      }
      to += size;
    }
  };
  std::ranges::max(sizes) <= kWidth ? copy_by.operator()<1>() : copy_by.operator()<2>();
}
#endif

void append_values(std::string& out, const String* values, const uint8_t* nulls, size_t rows) {
  const std::string_view prefix = shared_prefix(values, nulls, rows);
  put_varint(out, prefix.size());
  out += prefix;

  std::vector<uint32_t> sizes(rows);
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) {
    sizes[row] = nulls != nullptr && nulls[row] != 0 ? 0 : static_cast<uint32_t>(values[row].size() - prefix.size());
    total += sizes[row];
  }
  append_run<uint32_t>(out, rows, [at = sizes.data()](size_t row) { return at[row]; });

  char* const start = extend(out, total + String::kInlineSize);
  run_vectorized([&](auto wide)
                     __attribute__((always_inline)) { copy_texts(wide, start, values, sizes, prefix.size()); });
  out.resize(out.size() - String::kInlineSize);
}

template <class T>
void read_values(std::string_view& bytes, T* values, size_t rows, Arena& /*arena*/) {
  for (size_t offset = 0; offset < sizeof(T); offset += sizeof(WordOf<T>)) {
    read_run<WordOf<T>, sizeof(T)>(bytes, rows, reinterpret_cast<char*>(values) + offset);
  }
}

void read_values(std::string_view& bytes, String* values, size_t rows, Arena& arena) {
  Reader head(bytes);
  const std::string_view prefix = head.bytes(head.varint());
  bytes = head.rest();

  // The lengths go straight to their places, at the start of each String.
  read_run<uint32_t, sizeof(String)>(bytes, rows, reinterpret_cast<char*>(values));
  std::string_view rest = bytes;
  for (size_t row = 0; row < rows; ++row) {
    const size_t size = values[row].size();
    if (size > rest.size()) Reader::corrupt();
    if (prefix.empty()) {
      store_text(values + row, rest, size);
    } else {
      char* whole = arena.allocate(prefix.size() + size);
      std::memcpy(whole, prefix.data(), prefix.size());
      std::memcpy(whole + prefix.size(), rest.data(), size);
      values[row] = String({whole, prefix.size() + size});
    }
    rest.remove_prefix(size);
  }
  bytes = rest;
}

template <class T>
using StoredAs = std::conditional_t<std::is_base_of_v<String, T>, String, T>;

bool has_nulls(const uint8_t* nulls, size_t rows) {
  if (nulls == nullptr) return false;
  uint8_t any = 0;
  for (size_t row = 0; row < rows; ++row) any |= nulls[row];
  return any != 0;
}

}  // namespace

void append_column(std::string& out, const Column& column, size_t rows) {
  const uint8_t* nulls = has_nulls(column.nulls, rows) ? column.nulls : nullptr;
  out.push_back(static_cast<char>(column.type.layout()));
  out.push_back(nulls != nullptr ? 1 : 0);
  if (rows == 0) return;
  if (nulls != nullptr) out.append(reinterpret_cast<const char*>(nulls), rows);
  with_layout(column.type.layout(),
              [&]<class T>() { append_values(out, column.as<const StoredAs<T>>(), nulls, rows); });
}

void read_column(std::string_view bytes, const Column& column, size_t first, size_t rows, Arena& arena) {
  const std::string_view header = take(bytes, 2);
  if (static_cast<Layout>(header[0]) != column.type.layout()) Reader::corrupt();
  if (rows == 0) return;
  if (header[1] != 0) {
    if (column.nulls == nullptr) Reader::corrupt();
    std::memcpy(column.nulls + first, take(bytes, rows).data(), rows);
  } else if (column.nulls != nullptr) {
    std::memset(column.nulls + first, 0, rows);
  }
  with_layout(column.type.layout(),
              [&]<class T>() { read_values(bytes, column.as<StoredAs<T>>() + first, rows, arena); });
  if (!bytes.empty()) Reader::corrupt();
}

}  // namespace freshet
