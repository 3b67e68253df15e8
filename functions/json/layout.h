#pragma once

// The bytes of a jsonb value. Its key (see Composite) is the whole document, in a form that sorts as PostgreSQL does:
//
//   string   tag, its bytes, 0
//   number   tag, 2 bytes of exponent, one byte for each two digits, 0; inverted after the tag if it is negative
//   array    tag, count, the elements, where each ends, 2 bytes of height
//   object   the same, of members: the name, 0, the value. They are ordered by the name's length, then its bytes.
//
// A count is one byte, or 255 and four more. The ends count from the tag, and are as wide as the container's size
// needs. They and the height follow from what precedes them, so they never decide a comparison.
//
// The remainder lists the numbers that have zeros at the end of their decimals: their offset in the key, and scale.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "functions/signature.h"

namespace freshet::functions::json {

inline constexpr size_t kMaxDepth = 1000;

enum class Tag : uint8_t {
  EmptyDocument,  ///< `[]` as a whole document, which sorts before all scalars.
  Null,
  String,
  Negative,
  Zero,
  Positive,
  False,
  True,
  Array,
  Object,
};

inline constexpr uint8_t kLongCount = 255;
inline constexpr int kExponentBias = 0x8000;
using Height = uint16_t;

constexpr size_t offset_width(size_t container_size) {
  return container_size <= UINT8_MAX ? 1 : container_size <= UINT16_MAX ? 2 : 4;
}

struct [[gnu::packed]] ScaleEntry {
  uint32_t offset;
  uint16_t scale;
};

/// The order of an object's members.
constexpr bool name_precedes(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

/// Puts a document together in the context's arena.
Jsonb store_document(CallContext& context, std::string_view key, std::string_view scales);

}  // namespace freshet::functions::json
