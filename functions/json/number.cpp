#include "functions/json/number.h"

#include "functions/json/layout.h"
#include "functions/scanner.h"

namespace freshet::functions::json {

Number Number::parse(std::string_view text) {
  Number number;
  const bool has_minus = text.starts_with('-');
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  int64_t shift = 0;
  if (mark < text.size()) {
    const std::string_view power = text.substr(mark + 1);
    shift = std::min<int64_t>(saturated_value(power.substr(is_digit(power[0]) ? 0 : 1)), INT32_MAX);
    if (power[0] == '-') shift = -shift;
  }
  const std::string_view mantissa = text.substr(0, mark).substr(has_minus ? 1 : 0);
  const size_t point = std::min(mantissa.find('.'), mantissa.size());
  const std::string_view decimals = mantissa.substr(std::min(point + 1, mantissa.size()));

  std::string& digits = number.digits;
  digits.append(mantissa.substr(0, point)).append(decimals);
  const size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
  digits.erase(0, zeros).erase(digits.find_last_not_of('0') + 1);

  const int64_t exponent = digits.empty() ? 0 : static_cast<int64_t>(point) - static_cast<int64_t>(zeros) + shift;
  const int64_t scale = std::max<int64_t>(0, std::ssize(decimals) - shift);
  if (exponent > kMaxDigits || scale > kMaxDigits) {
    throw Error(sqlstate::kNumericValueOutOfRange, "value overflows numeric format")
        .with_detail("A number in jsonb has at most " + std::to_string(kMaxDigits) +
                     " digits on each side of the point.");
  }
  number.negative = has_minus && !digits.empty();
  number.exponent = static_cast<int>(exponent);
  number.scale = static_cast<int>(scale);
  return number;
}

void Number::encode(std::string& out) const {
  out += static_cast<char>(digits.empty() ? Tag::Zero : negative ? Tag::Negative : Tag::Positive);
  if (digits.empty()) return;
  const auto put = [&](int byte) { out += static_cast<char>(negative ? ~byte : byte); };
  put((exponent + kExponentBias) >> 8);
  put(exponent + kExponentBias);
  for (size_t i = 0; i < digits.size(); i += 2) {
    put(1 + 10 * (digits[i] - '0') + (i + 1 < digits.size() ? digits[i + 1] - '0' : 0));
  }
  put(0);
}

Number Number::decode(std::string_view bytes) {
  Number number{.negative = static_cast<Tag>(bytes[0]) == Tag::Negative};
  if (static_cast<Tag>(bytes[0]) == Tag::Zero) return number;
  const auto get = [&](size_t i) -> int { return static_cast<uint8_t>(number.negative ? ~bytes[i] : bytes[i]); };
  number.exponent = (get(1) << 8 | get(2)) - kExponentBias;
  for (size_t i = 3; i + 1 < bytes.size(); ++i) {
    number.digits += static_cast<char>('0' + (get(i) - 1) / 10);
    number.digits += static_cast<char>('0' + (get(i) - 1) % 10);
  }
  if (number.digits.back() == '0') number.digits.pop_back();
  number.scale = number.least_scale();
  return number;
}

void Number::print(std::string& out) const {
  const auto put = [&](int first, int end) {
    for (int i = first; i < end; ++i) out += i >= 0 && i < std::ssize(digits) ? digits[i] : '0';
  };
  if (negative) out += '-';
  if (exponent <= 0) out += '0';
  put(0, exponent);
  if (scale > 0) out += '.';
  put(exponent, exponent + scale);
}

}  // namespace freshet::functions::json
