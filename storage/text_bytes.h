#pragma once

#include <array>

#include "common/datum.h"
#include "storage/bytes.h"

namespace freshet {

/// Stores the String of the first `size` of `bytes`. Where more bytes follow, short text takes two masked loads.
[[gnu::always_inline]] inline void store_text(void* to, std::string_view bytes, size_t size) {
  // For each length, the bits of a String's two words that hold the text.
  static constexpr auto kMasks = [] {
    std::array<std::array<uint64_t, 2>, String::kInlineSize + 1> masks{};
    for (size_t length = 0; length < masks.size(); ++length) {
      const UInt128 mask = ((UInt128{1} << 8 * length) - 1) << 32;
      masks[length] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64)};
    }
    return masks;
  }();
  if (size > String::kInlineSize || bytes.size() < String::kInlineSize) {
    new (to) String({bytes.data(), size});
    return;
  }
  const uint64_t first = uint64_t{load_bytes<uint32_t>(bytes.data())} << 32;
  const auto second = load_bytes<uint64_t>(bytes.data() + sizeof(uint32_t));
  store_bytes(to, size | (first & kMasks[size][0]));
  store_bytes(static_cast<char*>(to) + sizeof first, second & kMasks[size][1]);
}

/// Copies the bytes of `text`, with no call unless they are many. It may write kInlineSize bytes however few they are.
[[gnu::always_inline]] inline void copy_text(char* to, const String& text) {
  constexpr size_t kStep = 32;
  const size_t size = text.size();
  if (text.is_inline()) {
    std::memcpy(to, text.data(), String::kInlineSize);
  } else if (const char* from = text.data(); size >= kStep && size <= 2 * kStep) {
    std::memcpy(to, from, kStep);
    std::memcpy(to + size - kStep, from + size - kStep, kStep);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace freshet
