#include "formats/protobuf/scalars.h"

#include <fmt/format.h>

#include <bit>

#include "functions/signature.h"

namespace freshet::protobuf {
namespace {

using namespace typed;

constexpr int64_t kNanosPerSecond = 1'000'000'000;

TypeId scalar_type(const MessageType& message) {
  switch (message.meaning) {
    case Meaning::Timestamp:
      return TypeId::TimestampTz;
    case Meaning::Duration:
      return TypeId::Interval;
    case Meaning::Date:
      return TypeId::Date;
    case Meaning::TimeOfDay:
      return TypeId::Time;
    case Meaning::Decimal:
      return TypeId::Numeric;
    case Meaning::Wrapper:
      return protobuf::scalar_type(message.fields[0]);
    default:
      return TypeId::Unknown;
  }
}

Scalar integer(int64_t value) { return Scalar::of(TypeId::Int64, value); }

}  // namespace

TypeId scalar_type(const FieldType& field) {
  switch (field.kind) {
    case Kind::Unresolved:
      return TypeId::Unknown;
    case Kind::Message:
    case Kind::Group:
      return scalar_type(*field.message);
    case Kind::Double:
      return TypeId::Float64;
    case Kind::Float:
      return TypeId::Float32;
    case Kind::Bool:
      return TypeId::Bool;
    case Kind::String:
      return TypeId::Text;
    case Kind::Bytes:
      return TypeId::Bytea;
    default:
      return TypeId::Int64;
  }
}

Scalar scalar_of(const FieldType& field, const WireValue& value) {
  const auto low = static_cast<uint32_t>(value.bits);
  switch (field.kind) {
    case Kind::Double:
      return Scalar::of(TypeId::Float64, std::bit_cast<double>(value.bits));
    case Kind::Float:
      return Scalar::of(TypeId::Float32, std::bit_cast<float>(low));
    case Kind::Bool:
      return Scalar::of(TypeId::Bool, value.bits != 0);
    case Kind::String:
    case Kind::Bytes:
      return string_scalar(scalar_type(field), value.bytes);
    case Kind::UInt64:
    case Kind::Fixed64:
      if (value.bits >> 63 != 0) return Scalar::of(TypeId::Numeric, Decimal(value.bits, 0));
      [[fallthrough]];
    case Kind::Int64:
    case Kind::SFixed64:
      return integer(static_cast<int64_t>(value.bits));
    case Kind::SInt64:
      return integer(from_zigzag(value.bits));
    default:
      break;
  }
  // Protobuf's own readers drop the bits beyond 32, which would be a silent misreading once a field has been widened.
  const bool is_unsigned = field.kind == Kind::UInt32 || field.kind == Kind::Fixed32 || field.kind == Kind::SInt32;
  if (value.bits != low && (is_unsigned || !functions::fits<int32_t>(static_cast<int64_t>(value.bits)))) {
    throw malformed(fmt::format("a value of {} has over 32 bits", field.description));
  }
  if (field.kind == Kind::SInt32) return integer(from_zigzag(low));
  return integer(is_unsigned ? int64_t{low} : int64_t{static_cast<int32_t>(low)});
}

Scalar scalar_of(const SplitMessage& message) {
  const MessageType& type = message.type();
  const auto number = [&](size_t field) { return static_cast<int64_t>(message.last(field).bits); };
  const auto part = [&](size_t field, int64_t least, int64_t greatest) {
    const int64_t value = functions::load<int64_t>(scalar_of(type.fields[field], message.last(field)).datum.data());
    if (value >= least && value <= greatest) return value;
    throw malformed(fmt::format("{} cannot be {} in a {}", type.names[field][0], value, type.name));
  };
  const auto time = [&](Int128 seconds, int64_t nanos) {
    return time_scalar(scalar_type(type), seconds * kNanosPerSecond + nanos, TimeUnit::Nanoseconds);
  };
  switch (type.meaning) {
    case Meaning::Timestamp:
      return time(number(0), part(1, 0, kNanosPerSecond - 1));
    case Meaning::Duration:
      return time(number(0), part(1, 1 - kNanosPerSecond, kNanosPerSecond - 1));
    case Meaning::TimeOfDay:
      return time((part(0, 0, 24) * 60 + part(1, 0, 59)) * 60 + part(2, 0, 60), part(3, 0, kNanosPerSecond - 1));
    case Meaning::Date: {
      const int64_t year = part(0, 1, 9999);
      const auto month = static_cast<int>(part(1, 1, 12));
      const auto day = static_cast<int>(part(2, 1, functions::days_in_month(year, month)));
      return time_scalar(TypeId::Date, functions::to_days({year, month, day}), TimeUnit::Days);
    }
    default:
      return decimal_scalar(message.last(0).bytes, part(2, -Decimal::kMaxDigits, 2 * Decimal::kMaxScale));
  }
}

}  // namespace freshet::protobuf
