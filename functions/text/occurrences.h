#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "functions/text.h"

namespace freshet::functions {

/// A bit for each of the first 64 bytes of `text` that equals `byte`. Its size is at least 16.
inline uint64_t places_of(const char* text, size_t size, char byte) {
  constexpr size_t kWidth = 16;
  using Bytes = char __attribute__((vector_size(kWidth)));
  using Bits = bool __attribute__((ext_vector_type(kWidth)));
  uint64_t places = 0;
  for (size_t offset = 0; offset < 4 * kWidth; offset += kWidth) {
    const size_t start = std::min(offset, size - kWidth);
    Bytes bytes;
    std::memcpy(&bytes, text + start, kWidth);
    places |= uint64_t{__builtin_bit_cast(uint16_t, __builtin_convertvector(bytes == byte, Bits))} << start;
  }
  return places;
}

/// Calls `visit` with the offset of each occurrence of `wanted` that overlaps no earlier one, while it returns true.
/// `wanted` is not empty. It is mostly one byte, and a search for each of those would cost more than finding all.
[[gnu::always_inline]] inline void for_each_occurrence(std::string_view text, std::string_view wanted,
                                                       const auto& visit) {
  constexpr size_t kFewestBytes = 16;
  constexpr size_t kStride = 64;
  if (wanted.size() > 1 || text.size() < kFewestBytes) {
    for (size_t at = 0; (at = find_text(text, wanted, at)) != std::string_view::npos && visit(at);) at += wanted.size();
    return;
  }
  for (size_t done = 0; done < text.size(); done += kStride) {
    const size_t start = std::min(done, text.size() - kFewestBytes);
    uint64_t places = places_of(text.data() + start, text.size() - start, wanted.front()) >> (done - start);
    for (; places != 0; places &= places - 1) {
      if (!visit(done + std::countr_zero(places))) return;
    }
  }
}

}  // namespace freshet::functions
