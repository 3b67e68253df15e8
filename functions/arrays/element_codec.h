#pragma once

// Splits a datum into ordered bytes, which compare bytewise as SQL compares the values and of which none is the start
// of another, and extra bytes, which hold the rest.
//
//   type              ordered                                                  extra
//   integers, times   big-endian, with the sign flipped
//   floats            the same, of the bits; inverted if negative              whether it is -0
//   numeric           sign and exponent, then the digits, padded to 38         the scale
//   interval          its length in microseconds                               days and months
//   uuid              its bytes
//   text              its bytes and a zero
//   bytea             its bytes, with 0xff after each zero, and two zeros      its bytes, if it has a zero
//   jsonb             its key                                                  all of it, so that it is read in place
//   other Composites  the key and a zero                                       the same

#include <string>
#include <string_view>

#include "functions/sql_types.h"

namespace freshet::functions {

/// Both are 0 if the sizes vary.
struct ElementWidths {
  size_t ordered = 0;
  size_t extra = 0;
};
ElementWidths element_widths(TypeId type);

void encode_element(TypeId type, const void* datum, std::string& ordered, std::string& extra);

/// Long text in the result lies in one of the two parts.
Element decode_element(TypeId type, std::string_view ordered, std::string_view extra);

}  // namespace freshet::functions
