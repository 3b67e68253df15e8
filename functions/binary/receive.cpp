#include <bit>
#include <cmath>

#include "common/big_endian.h"
#include "common/postgres_type.h"
#include "common/utf8.h"
#include "functions/arrays/array.h"
#include "functions/binary/layout.h"
#include "functions/binary_form.h"
#include "functions/decimal.h"
#include "functions/identifiers/reference.h"
#include "functions/text_form.h"
#include "functions/throwing.h"
#include "functions/times.h"

namespace freshet {
namespace functions::binary {
namespace {

Error invalid(std::string message) { return {sqlstate::kInvalidBinaryRepresentation, std::move(message)}; }

/// The bytes of one value, which are taken from the front. Everything in this namespace fails by throwing.
class Input {
 public:
  Input(TypeId type, std::string_view bytes) : type_(type), size_(bytes.size()), rest_(bytes) {}

  size_t left() const { return rest_.size(); }

  std::string_view take(size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      throw wrong_size(Error(sqlstate::kProtocolViolation, "insufficient data left in message"), "few");
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <std::integral T>
  T take() {
    return read_big_endian<T>(take(sizeof(T)).data());
  }

  void expect_end() const {
    if (!rest_.empty()) [[unlikely]]
      throw wrong_size(invalid("incorrect binary data format"), "many");
  }

 private:
  [[gnu::cold]] Error wrong_size(Error error, const std::string& how) const {
    return std::move(error).with_detail("This value of type " + Type(type_).name() + " has too " + how +
                                        " bytes: " + std::to_string(size_) + ".");
  }

  TypeId type_;
  size_t size_;
  std::string_view rest_;
};

template <class T>
T checked(CallContext& context, const Result<T>& result) {
  or_throw(context, result.outcome);
  return result.value;
}

template <std::floating_point T, class Bits>
T read_float(Input& in) {
  const auto value = std::bit_cast<T>(in.take<Bits>());
  return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
}

/// Adds digits * 10^exponent, and says whether the sum still has at most 38 digits.
bool add_digits(Int128& sum, Int128 digits, int exponent) {
  if (digits == 0) return true;
  if (exponent >= Decimal::kMaxDigits || digits >= power_of_ten(Decimal::kMaxDigits - exponent)) return false;
  return !__builtin_add_overflow(sum, digits * power_of_ten(exponent), &sum) && fits_decimal(sum);
}

/// As in PostgreSQL, digits beyond the stated scale are cut off, and the rest is rounded to the type's.
Decimal read_numeric(CallContext& context, Type type, Input& in) {
  const int count = in.take<uint16_t>();
  const int weight = in.take<int16_t>();
  const auto sign = static_cast<Sign>(in.take<uint16_t>());
  const int stated_scale = in.take<uint16_t>();
  if (sign == Sign::NaN || sign == Sign::Infinity || sign == Sign::MinusInfinity) {
    or_throw(context, numeric_not_finite(context));
  }
  if (sign != Sign::Plus && sign != Sign::Minus) throw invalid(R"(invalid sign in external "numeric" value)");
  if (stated_scale > kMaxNumericScale) throw invalid(R"(invalid scale in external "numeric" value)");

  const bool constrained = type.precision != Type::kUnconstrained;
  const int scale = constrained ? type.scale : stated_scale;
  const int kept_scale = std::min(scale, stated_scale);
  Int128 magnitude = 0;
  bool fits = scale <= Decimal::kMaxScale;
  for (int i = 0; i < count; ++i) {
    int group = in.take<uint16_t>();
    if (group >= kGroupBase) throw invalid(R"(invalid digit in external "numeric" value)");
    const int exponent = kGroupDigits * (weight - i) + kept_scale;
    if (exponent < -kGroupDigits) continue;
    if (exponent < 0) {
      const auto unit = static_cast<int>(power_of_ten(-exponent));
      group = (group + (stated_scale > scale ? unit / 2 : 0)) / unit;
    }
    fits = fits && add_digits(magnitude, group, std::max(exponent, 0) + scale - kept_scale);
  }
  if (constrained && (!fits || magnitude >= power_of_ten(type.precision))) {
    or_throw(context, numeric_field_overflow(context, type.precision, type.scale));
  }
  if (!fits) throw range_error(TypeId::Numeric);
  return {sign == Sign::Minus ? -magnitude : magnitude, scale};
}

Date read_date(Input& in) {
  const Date sent{in.take<int32_t>()};
  if (!sent.is_finite()) return sent;
  if (!Date::in_range(int64_t{sent.days} + kEpochDay)) throw range_error(TypeId::Date);
  return {sent.days + kEpochDay};
}

Timestamp read_timestamp(CallContext& context, Type type, Input& in) {
  const Timestamp sent{in.take<int64_t>()};
  if (!sent.is_finite()) return sent;
  const Timestamp time = checked(context, make_timestamp(context, Int128{sent.micros} + kEpochMicros));
  return type.precision == Type::kUnconstrained ? time : checked(context, fit_timestamp(context, time, type.precision));
}

Time read_time(Type type, Input& in) {
  const Time time{in.take<int64_t>()};
  if (time.micros < 0 || time.micros > kMicrosPerDay)
    throw Error(sqlstate::kDatetimeFieldOverflow, "time out of range");
  return fit_time(time, type.precision);
}

/// For the types whose binary form is their text.
Outcome read_text(CallContext& context, Type type, Input& in, void* datum) {
  const std::string_view text = in.take(in.left());
  if (const std::optional<size_t> offset = find_invalid_utf8(text)) throw invalid_utf8(text, *offset);
  if (type.id == TypeId::Name && text.size() > Name::kMaxBytes) {
    throw Error(sqlstate::kNameTooLong, "identifier too long").with_detail("A name has at most 63 bytes.");
  }
  return or_throw(context, parse_datum(context, type, text, datum));
}

Error wrong_element_type(uint32_t sent, TypeId element) {
  const PostgresType* known = find_postgres_type(sent);
  return {sqlstate::kDatatypeMismatch, "binary data has array element type " +
                                           (known != nullptr ? known->sql_name : std::to_string(sent)) +
                                           " instead of expected " + Type(element).name()};
}

/// Returns the number of elements.
int32_t read_array_header(TypeId type, Input& in) {
  const auto dimensions = in.take<int32_t>();
  if (dimensions < 0) throw invalid("invalid number of dimensions: " + std::to_string(dimensions));
  if (dimensions > kMaxDimensions) {
    throw Error(sqlstate::kProgramLimitExceeded, "too many array dimensions: " + std::to_string(dimensions));
  }
  if (in.take<uint32_t>() > 1) throw invalid("invalid array flags");
  constexpr uint32_t kFirstUnstableOid = 10'000;  // Those differ between servers, so PostgreSQL does not judge them.
  if (const auto oid = in.take<uint32_t>(); oid != postgres_type(type).element_oid && oid < kFirstUnstableOid) {
    throw wrong_element_type(oid, element_type_of(type));
  }
  int32_t size = 0;
  int32_t lower_bound = 0;
  bool empty = dimensions == 0;
  for (int32_t i = 0; i < dimensions; ++i) {
    size = in.take<int32_t>();
    lower_bound = in.take<int32_t>();
    if (size < 0) throw Error(sqlstate::kProgramLimitExceeded, "invalid array size: " + std::to_string(size));
    empty = empty || size == 0;
  }
  if (empty) return 0;
  if (dimensions > 1) throw multidimensional_array();
  if (lower_bound == lower_bound_of(type)) return size;
  if (is_vector(type)) throw invalid("invalid " + Type(type).name() + " data");
  throw unsupported("an array whose lower bound is not 1", "Number its elements from 1.");
}

Array read_array(CallContext& context, Type type, Input& in) {
  const Type element(element_type_of(type.id), type.precision, type.scale);
  ArrayBuilder builder(element.id);
  for (int32_t count = read_array_header(type.id, in); count > 0; --count) {
    const auto length = in.take<int32_t>();
    if (length == kNullLength) {
      if (is_vector(type.id)) throw invalid("invalid " + type.name() + " data");
      builder.add(nullptr);
      continue;
    }
    if (length < 0 || std::cmp_greater(length, in.left())) throw invalid("insufficient data left in message");
    Decimal room;  // The widest datum.
    or_throw(context, receive_datum(context, element, in.take(static_cast<size_t>(length)), &room));
    builder.add(&room);
  }
  return builder.finish(context);
}

Outcome read(CallContext& context, Type type, Input& in, void* datum) {
  switch (type.id) {
    case TypeId::Bool:
      return store(datum, in.take<uint8_t>() != 0);
    case TypeId::Int16:
      return store(datum, in.take<int16_t>());
    case TypeId::Int32:
      return store(datum, in.take<int32_t>());
    case TypeId::Int64:
      return store(datum, in.take<int64_t>());
    case TypeId::Float32:
      return store(datum, read_float<float, uint32_t>(in));
    case TypeId::Float64:
      return store(datum, read_float<double, uint64_t>(in));
    case TypeId::Numeric:
      return store(datum, read_numeric(context, type, in));
    case TypeId::Date:
      return store(datum, read_date(in));
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return store(datum, read_timestamp(context, type, in));
    case TypeId::Time:
      return store(datum, read_time(type, in));
    case TypeId::Interval:
      return store(datum, Interval{in.take<int64_t>(), in.take<int32_t>(), in.take<int32_t>()});
    case TypeId::Bytea:
      if (in.left() > String::kMaxSize) throw range_error(TypeId::Text);
      return store(datum, in.take(in.left()));
    case TypeId::Uuid:
      return store(datum, in.take(Uuid::kSize));
    case TypeId::Jsonb:
      if (const int version = in.take<uint8_t>(); version != kJsonbVersion) {
        throw invalid("unsupported jsonb version number " + std::to_string(version));
      }
      return read_text(context, type, in, datum);
    case TypeId::Char:
      return store(datum, Char::of(in.take<char>()));
    case TypeId::Oid:
      return store(datum, Oid{in.take<uint32_t>()});
    case TypeId::Void:
      return store(datum, Void());
    default:
      if (is_reference(type.id)) return store(datum, make_reference(context, in.take<uint32_t>()));
      if (is_array(type.id) || is_vector(type.id)) return store(datum, read_array(context, type, in));
      return read_text(context, type, in, datum);
  }
}

}  // namespace
}  // namespace functions::binary

Outcome receive_datum(CallContext& context, Type type, std::string_view bytes, void* datum) noexcept {
  return functions::catching(context, [&] {
    functions::binary::Input in(type.id, bytes);
    const Outcome outcome = functions::binary::read(context, type, in, datum);
    in.expect_end();
    return outcome;
  });
}

Value receive_value(Type type, std::string_view bytes) {
  Arena arena;
  CallContext context{.arena = &arena};
  Decimal room;  // The widest datum.
  functions::or_throw(context, receive_datum(context, type, bytes, &room));
  return Value::copy_of(type, &room);
}

}  // namespace freshet
