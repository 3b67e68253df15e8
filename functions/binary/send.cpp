#include "common/big_endian.h"
#include "common/postgres_type.h"
#include "functions/arrays/array.h"
#include "functions/binary/layout.h"
#include "functions/binary_form.h"
#include "functions/identifiers/reference.h"
#include "functions/text_form.h"
#include "functions/throwing.h"

namespace freshet {
namespace functions::binary {
namespace {

/// A field of integers, in one append.
template <std::integral... T>
void put_field(std::string& out, T... values) {
  constexpr int32_t kLength = (sizeof(T) + ...);
  char bytes[sizeof kLength + kLength];
  write_big_endian(bytes, kLength);
  char* next = bytes + sizeof kLength;
  ((write_big_endian(next, values), next += sizeof values), ...);
  out.append(bytes, sizeof bytes);
}

void put_bytes(std::string& out, std::string_view bytes) {
  append_big_endian(out, static_cast<int32_t>(bytes.size()));
  out += bytes;
}

/// A field whose length is known once `body` has appended it.
void put_measured(std::string& out, const auto& body) {
  const size_t start = out.size();
  append_big_endian(out, int32_t{0});
  body();
  write_big_endian(out.data() + start, static_cast<int32_t>(out.size() - start - sizeof(int32_t)));
}

/// The groups of a magnitude that has `decimals` digits in its last one, from that one up. Returns their number.
template <class Unsigned>
int split_groups(Unsigned magnitude, int decimals, uint16_t* groups) {
  const auto first_base = static_cast<unsigned>(power_of_ten(decimals));
  int count = 0;
  groups[count++] = static_cast<uint16_t>(magnitude % first_base * (kGroupBase / first_base));
  for (magnitude /= first_base; magnitude != 0; magnitude /= kGroupBase) {
    groups[count++] = static_cast<uint16_t>(magnitude % kGroupBase);
  }
  return count;
}

void put_numeric(std::string& out, const Decimal& value) {
  const auto scale = static_cast<uint16_t>(value.scale());
  if (value.digits() == 0) return put_field(out, uint16_t{0}, int16_t{0}, uint16_t{0}, scale);
  const auto magnitude = static_cast<UInt128>(value.digits() < 0 ? -value.digits() : value.digits());
  const int decimals = (scale + kGroupDigits - 1) % kGroupDigits + 1;
  uint16_t groups[Decimal::kMaxDigits / kGroupDigits + 2];
  const int count = magnitude >> 64 == 0 ? split_groups(static_cast<uint64_t>(magnitude), decimals, groups)
                                         : split_groups(magnitude, decimals, groups);
  int last = 0;
  while (groups[last] == 0) ++last;
  put_measured(out, [&] {
    append_big_endian(out, static_cast<uint16_t>(count - last));
    append_big_endian(out, static_cast<int16_t>(count - 1 - (scale + kGroupDigits - 1) / kGroupDigits));
    append_big_endian(out, static_cast<uint16_t>(value.digits() < 0 ? Sign::Minus : Sign::Plus));
    append_big_endian(out, scale);
    for (int i = count - 1; i >= last; --i) append_big_endian(out, groups[i]);
  });
}

void put_array(std::string& out, TypeId type, const Array& array) {
  const ArrayView elements(array);
  const TypeId element = element_type_of(type);
  bool has_null = false;
  for (size_t i = 0; i < elements.size() && !has_null; ++i) has_null = elements.is_null(i);
  const bool has_dimension = elements.size() > 0 || is_vector(type);
  put_measured(out, [&] {
    const size_t start = out.size();
    append_big_endian(out, int32_t{has_dimension});
    append_big_endian(out, int32_t{has_null});
    append_big_endian(out, postgres_type(type).element_oid);
    if (!has_dimension) return;
    append_big_endian(out, static_cast<int32_t>(elements.size()));
    append_big_endian(out, lower_bound_of(type));
    for (size_t i = 0; i < elements.size(); ++i) {
      append_binary_field(out, element, elements[i].data());
      check_printed_size(out.size() - start);
    }
  });
}

}  // namespace
}  // namespace functions::binary

void append_binary_field(std::string& out, Type type, const void* datum) {
  using namespace functions;
  using namespace functions::binary;
  if (datum == nullptr) return append_big_endian(out, kNullLength);
  switch (type.id) {
    case TypeId::Bool:
      return put_field(out, uint8_t{load<bool>(datum)});
    case TypeId::Int16:
      return put_field(out, load<int16_t>(datum));
    case TypeId::Int32:
    case TypeId::Float32:
      return put_field(out, load<int32_t>(datum));
    case TypeId::Int64:
    case TypeId::Float64:
    case TypeId::Time:
      return put_field(out, load<int64_t>(datum));
    case TypeId::Numeric:
      return put_numeric(out, load<Decimal>(datum));
    case TypeId::Date: {
      const auto date = load<Date>(datum);
      return put_field(out, date.is_finite() ? date.days - kEpochDay : date.days);
    }
    case TypeId::Timestamp:
    case TypeId::TimestampTz: {
      const auto time = load<Timestamp>(datum);
      return put_field(out, time.is_finite() ? time.micros - kEpochMicros : time.micros);
    }
    case TypeId::Interval: {
      const auto interval = load<Interval>(datum);
      return put_field(out, interval.micros, interval.days, interval.months);
    }
    case TypeId::Jsonb:
      return put_measured(out, [&] { append_text(out += kJsonbVersion, type, datum); });
    case TypeId::Bpchar:
      return put_bytes(out, load<Bpchar>(datum).contents());
    case TypeId::Char:
      return put_field(out, load<Char>(datum).byte());
    case TypeId::Oid:
      return put_field(out, load<Oid>(datum).number());
    default:
      if (type.layout() == Layout::String) return put_bytes(out, load<std::string_view>(datum));
      if (is_reference(type.id)) return put_field(out, load<Reference>(datum).number());
      return put_array(out, type.id, load<Array>(datum));
  }
}

}  // namespace freshet
