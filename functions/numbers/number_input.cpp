#include <charconv>
#include <cmath>

#include "functions/decimal.h"
#include "functions/failures.h"
#include "functions/number_text.h"
#include "functions/scanner.h"
#include "functions/signature.h"

namespace freshet::functions {
namespace {

/// Drops spaces and a plus sign, which std::from_chars does not read.
std::string_view bare_number(std::string_view text) {
  text = trim_spaces(text);
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class T>
[[gnu::noinline]] Result<T> parse_any_integer(CallContext& context, std::string_view text) {
  const std::string_view number = bare_number(text);
  T value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error == std::errc::result_out_of_range) {
    return fail_quoting(context, sqlstate::kNumericValueOutOfRange,
                        "value {} is out of range for type " + Type(kTypeOf<T>).name(), text);
  }
  if (error != std::errc() || end != number.end()) return invalid_input(context, kTypeOf<T>, text);
  return value;
}

/// A number as written: the digits of `whole` and `fraction`, with `scale` of them after the point.
struct Numeral {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t scale = 0;

  int64_t size() const { return static_cast<int64_t>(whole.size() + fraction.size()); }

  /// Zeros lie beyond both ends.
  int digit(int64_t position) const {
    if (position < 0 || position >= size()) return 0;
    const auto at = static_cast<size_t>(position);
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  }
};

std::optional<Numeral> read_numeral(std::string_view text) {
  Scanner scanner(text);
  Numeral numeral{.negative = scanner.minus(), .whole = scanner.digits()};
  if (scanner.accept('.')) numeral.fraction = scanner.digits();
  numeral.scale = static_cast<int64_t>(numeral.fraction.size());
  if (scanner.accept('e') || scanner.accept('E')) {
    const bool negative = scanner.minus();
    const std::string_view exponent = scanner.digits();
    if (exponent.empty()) return std::nullopt;
    numeral.scale += std::min<int64_t>(saturated_value(exponent), INT32_MAX) * (negative ? 1 : -1);
  }
  if (numeral.size() == 0 || !scanner.done()) return std::nullopt;
  return numeral;
}

/// The numeral's magnitude times 10^scale, rounded, if that has at most 38 digits.
std::optional<Int128> scaled_digits(const Numeral& numeral, int64_t scale) {
  int64_t first = 0;
  while (first < numeral.size() && numeral.digit(first) == 0) ++first;
  if (first == numeral.size()) return 0;
  const int64_t end = numeral.size() - numeral.scale + scale;
  if (end - first > Decimal::kMaxDigits) return std::nullopt;
  Int128 digits = 0;
  for (int64_t position = first; position < end; ++position) digits = digits * 10 + numeral.digit(position);
  if (numeral.digit(end) >= 5) ++digits;
  return fits_decimal(digits) ? std::optional(digits) : std::nullopt;
}

bool names_non_finite(std::string_view text) {
  Scanner scanner(text);
  scanner.minus();
  return is_word(text, "nan") || is_word(scanner.rest(), "inf") || is_word(scanner.rest(), "infinity");
}

}  // namespace

Result<bool> parse_bool(CallContext& context, std::string_view text) {
  static constexpr std::pair<std::string_view, bool> kWords[] = {{"true", true}, {"false", false}, {"yes", true},
                                                                 {"no", false},  {"on", true},     {"off", false},
                                                                 {"1", true},    {"0", false}};
  const std::string_view word = trim_spaces(text);
  if (!word.empty() && !is_word(word, "o")) {
    for (const auto& [spelling, value] : kWords) {
      if (is_word(word, spelling.substr(0, word.size()))) return value;
    }
  }
  return invalid_input(context, TypeId::Bool, text);
}

template <std::integral T>
Result<T> parse_integer(CallContext& context, std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || digits.size() > std::numeric_limits<T>::digits10) return parse_any_integer<T>(context, text);
  int64_t value = 0;
  for (const char digit : digits) {
    if (!is_digit(digit)) return parse_any_integer<T>(context, text);
    value = value * 10 + (digit - '0');
  }
  return static_cast<T>(negative ? -value : value);
}

template <std::floating_point T>
Result<T> parse_float(CallContext& context, std::string_view text) {
  const std::string_view number = bare_number(text);
  T value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error == std::errc::result_out_of_range) {
    return fail_quoting(context, sqlstate::kNumericValueOutOfRange,
                        "{} is out of range for type " + Type(kTypeOf<T>).name(), text);
  }
  if (error != std::errc() || end != number.end()) return invalid_input(context, kTypeOf<T>, text);
  return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
}

template Result<int16_t> parse_integer(CallContext&, std::string_view);
template Result<int32_t> parse_integer(CallContext&, std::string_view);
template Result<int64_t> parse_integer(CallContext&, std::string_view);
template Result<float> parse_float(CallContext&, std::string_view);
template Result<double> parse_float(CallContext&, std::string_view);

Result<Decimal> parse_decimal(CallContext& context, std::string_view text, Type type) {
  const std::optional<Numeral> numeral = read_numeral(trim_spaces(text));
  if (!numeral) {
    return names_non_finite(trim_spaces(text)) ? numeric_not_finite(context)
                                               : invalid_input(context, TypeId::Numeric, text);
  }
  const bool constrained = type.precision != Type::kUnconstrained;
  const int64_t scale = constrained ? type.scale : std::max<int64_t>(numeral->scale, 0);
  if (scale > Decimal::kMaxScale || scale < -Decimal::kMaxScale) return out_of_range(context, TypeId::Numeric);
  const std::optional<Int128> magnitude = scaled_digits(*numeral, scale);
  if (constrained && (!magnitude || *magnitude >= power_of_ten(std::min(type.precision, Decimal::kMaxDigits)))) {
    return numeric_field_overflow(context, type.precision, type.scale);
  }
  if (!magnitude) return out_of_range(context, TypeId::Numeric);
  const Int128 digits = numeral->negative ? -*magnitude : *magnitude;
  if (scale < 0) return multiply_decimals(context, {digits, 0}, {power_of_ten(-type.scale), 0});
  return Decimal(digits, static_cast<int>(scale));
}

Result<Decimal> float_to_decimal(CallContext& context, double value, int significant_digits) {
  if (!std::isfinite(value)) return numeric_not_finite(context);
  char text[kMaxPrintedSize];
  char* end = std::to_chars(text, std::end(text), value, std::chars_format::general, significant_digits).ptr;
  const std::optional<Numeral> numeral = read_numeral({text, end});
  // A float is inexact already, so decimals that do not fit are rounded away.
  const bool tiny = numeral && numeral->scale > Decimal::kMaxScale;
  return parse_decimal(context, {text, end},
                       tiny ? Type(TypeId::Numeric, Decimal::kMaxDigits, Decimal::kMaxScale) : Type(TypeId::Numeric));
}

}  // namespace freshet::functions
