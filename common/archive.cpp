#include "common/archive.h"

#include "common/error.h"

namespace freshet {

uint64_t Reader::varint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes(1).front());
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  corrupt();
}

std::string_view Reader::bytes(size_t count) {
  if (count > rest_.size()) corrupt();
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

void Reader::corrupt() { throw Error(sqlstate::kDataCorrupted, "a stored record is malformed"); }

}  // namespace freshet
