#pragma once

// A message is a run of fields in any order. Each starts with a varint: its number times 8, plus its wire type.

#include <cstdint>
#include <string_view>

#include "formats/typed/bytes.h"

namespace freshet::protobuf {

enum class WireType : uint8_t { Varint, Fixed64, Sized, GroupStart, GroupEnd, Fixed32 };

/// A value before its type is applied. With nothing set it is the zero of any type.
struct WireValue {
  WireType type = WireType::Varint;
  uint64_t bits = 0;
  std::string_view bytes;  ///< Of a string, a message, a group or packed numbers.
};

struct WireField {
  uint32_t number = 0;
  WireValue value;
};

WireField read_field(typed::Input& input);

/// `type` is one of the three for numbers.
WireValue read_number(typed::Input& input, WireType type);

inline void append_tag(std::string& out, uint32_t number, WireType type) {
  typed::append_varint(out, uint64_t{number} << 3 | static_cast<uint8_t>(type));
}

}  // namespace freshet::protobuf
