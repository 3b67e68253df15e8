#include "formats/protobuf/wire.h"

#include <fmt/format.h>

#include "formats/typed/reading.h"

namespace freshet::protobuf {
namespace {

using typed::Input;
using typed::malformed;

/// May also give the end of a group.
WireField read_any(Input& input, int depth) {
  const uint64_t tag = input.varint();
  const auto type = static_cast<WireType>(tag & 7);
  const auto number = static_cast<uint32_t>(tag >> 3);
  if (number == 0 || tag >> 32 != 0 || type > WireType::Fixed32)
    throw malformed(fmt::format("{} is no field's tag", tag));
  if (type == WireType::Sized) return {number, {type, 0, input.take(input.varint())}};
  if (type == WireType::GroupEnd) return {number, {type}};
  if (type != WireType::GroupStart) return {number, read_number(input, type)};

  if (depth == typed::Reading::kMaxDepth) throw typed::nested_too_deeply();
  for (const std::string_view group = input.rest();;) {
    const size_t size = group.size() - input.rest().size();
    const WireField inner = read_any(input, depth + 1);
    if (inner.value.type != WireType::GroupEnd) continue;
    if (inner.number != number) throw malformed(fmt::format("group {} ends as group {}", number, inner.number));
    return {number, {type, 0, group.substr(0, size)}};
  }
}

}  // namespace

WireField read_field(Input& input) {
  const WireField field = read_any(input, 0);
  if (field.value.type == WireType::GroupEnd) throw malformed(fmt::format("group {} has no start", field.number));
  return field;
}

WireValue read_number(Input& input, WireType type) {
  if (type == WireType::Varint) return {type, input.varint()};
  return {type, type == WireType::Fixed32 ? input.little_endian<uint32_t>() : input.little_endian<uint64_t>()};
}

}  // namespace freshet::protobuf
