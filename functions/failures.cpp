#include "functions/failures.h"

#include "common/utf8.h"

namespace freshet::functions {
namespace {

constexpr size_t kMaxQuotedCharacters = 200;

}  // namespace

Error range_error(TypeId type) {
  switch (type) {
    case TypeId::Float32:
    case TypeId::Float64:
      return {sqlstate::kNumericValueOutOfRange, "value out of range: overflow"};
    case TypeId::Numeric:
      return Error(sqlstate::kNumericValueOutOfRange, "value overflows numeric format")
          .with_detail("A numeric value holds at most 38 digits, counting those after the decimal point.")
          .with_hint("Round the operands, or cast them to double precision.");
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return {sqlstate::kDatetimeFieldOverflow, "timestamp out of range"};
    case TypeId::Date:
    case TypeId::Interval:
      return {sqlstate::kDatetimeFieldOverflow, Type(type).name() + " out of range"};
    case TypeId::Text:
      return Error(sqlstate::kProgramLimitExceeded, "requested length too large")
          .with_detail("A text value holds at most " + std::to_string(String::kMaxSize) + " bytes.");
    default:
      return {sqlstate::kNumericValueOutOfRange, Type(type).name() + " out of range"};
  }
}

void set_error(CallContext& context, sqlstate::Code code, std::string_view message) noexcept {
  context.fail({code, std::string(message)});
}

void set_range_error(CallContext& context, TypeId type) noexcept { context.fail(range_error(type)); }

Outcome fail_quoting(CallContext& context, sqlstate::Code code, std::string_view message, std::string_view text) {
  std::string quoted(first_characters(text, kMaxQuotedCharacters));
  if (quoted.size() < text.size()) quoted += "...";
  return context.fail({code, std::string(message).replace(message.find("{}"), 2, '"' + quoted + '"')});
}

Outcome invalid_input(CallContext& context, TypeId type, std::string_view text) {
  const bool temporal = type == TypeId::Date || type == TypeId::Time || type == TypeId::Timestamp ||
                        type == TypeId::TimestampTz || type == TypeId::Interval;
  const std::string name = type == TypeId::Timestamp ? "timestamp" : type == TypeId::Time ? "time" : Type(type).name();
  return fail_quoting(context, temporal ? sqlstate::kInvalidDatetimeFormat : sqlstate::kInvalidTextRepresentation,
                      "invalid input syntax for type " + name + ": {}", text);
}

Outcome numeric_not_finite(CallContext& context) {
  return context.fail(unsupported("NaN or infinity in type numeric", "Use double precision."));
}

Outcome check_logarithm(CallContext& context, double argument) {
  if (!(argument <= 0)) return Outcome::Value;
  return fail(context, sqlstate::kInvalidArgumentForLogarithm,
              argument == 0 ? "cannot take logarithm of zero" : "cannot take logarithm of a negative number");
}

Outcome check_square_root(CallContext& context, double argument) {
  if (!(argument < 0)) return Outcome::Value;
  return fail(context, sqlstate::kInvalidArgumentForPowerFunction, "cannot take square root of a negative number");
}

Outcome check_power(CallContext& context, double base, double exponent, bool whole_exponent) {
  if (base == 0 && exponent < 0) {
    return fail(context, sqlstate::kInvalidArgumentForPowerFunction, "zero raised to a negative power is undefined");
  }
  if (base < 0 && !whole_exponent) {
    return fail(context, sqlstate::kInvalidArgumentForPowerFunction,
                "a negative number raised to a non-integer power yields a complex result");
  }
  return Outcome::Value;
}

}  // namespace freshet::functions
