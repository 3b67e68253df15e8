#include "formats/typed/scalar.h"

#include <fmt/format.h>

#include "common/utf8.h"
#include "formats/typed/bytes.h"
#include "functions/decimal.h"
#include "functions/json/json_text.h"
#include "functions/json/sql_values.h"
#include "functions/throwing.h"

namespace freshet::typed {

using namespace functions;

Scalar string_scalar(TypeId type, std::string_view bytes) {
  if (bytes.size() > String::kMaxSize) throw range_error(TypeId::Text);
  if (type == TypeId::Uuid && bytes.size() != Uuid::kSize) {
    throw malformed(fmt::format("a uuid has 16 bytes, not {}", bytes.size()));
  }
  if (type == TypeId::Text || type == TypeId::Json) {
    if (const std::optional<size_t> offset = find_invalid_utf8(bytes)) throw invalid_utf8(bytes, *offset);
  }
  return Scalar::of(type, String(bytes));
}

Scalar decimal_scalar(std::string_view digits, int64_t scale) {
  // A WideInt holds this many bytes, and still does after the shift that a negative scale asks for.
  constexpr size_t kMaxBytes = 31;
  const char sign = !digits.empty() && static_cast<int8_t>(digits[0]) < 0 ? '\xff' : '\0';
  while (!digits.empty() && digits[0] == sign) digits.remove_prefix(1);
  if (digits.size() > kMaxBytes || scale < -Decimal::kMaxDigits || scale > 2 * Decimal::kMaxScale) {
    throw range_error(TypeId::Numeric);
  }
  const auto read_as = [&]<class T>() {
    T value = sign == '\0' ? 0 : -1;
    for (const char byte : digits) value = value * 256 + static_cast<uint8_t>(byte);
    return value;
  };
  if (digits.size() < sizeof(Int128) && scale >= 0 && scale <= Decimal::kMaxScale) {
    return Scalar::of(TypeId::Numeric, Decimal(read_as.operator()<Int128>(), static_cast<int>(scale)));
  }
  WideDecimal wide(read_as.operator()<WideInt>(), static_cast<int>(scale));
  if (scale < 0) wide = rescale(wide, 0, Rounding::TowardZero);
  CallContext context;
  const Result<Decimal> narrowed = narrow_rounding(context, wide);
  or_throw(context, narrowed.outcome);
  return Scalar::of(TypeId::Numeric, narrowed.value);
}

Scalar time_scalar(TypeId type, Int128 count, TimeUnit unit) {
  // Most records have one of these, and they need no rounding.
  if (is_timestamp(type)) {
    std::optional<Int128> micros;
    if (unit == TimeUnit::Milliseconds) micros = count * 1000;
    if (unit == TimeUnit::Microseconds) micros = count;
    if (unit == TimeUnit::Nanoseconds && count % 1000 == 0) micros = count / 1000;
    if (micros && Timestamp::in_range(*micros)) return Scalar::of(type, static_cast<int64_t>(*micros));
  } else if (type == TypeId::Date && unit == TimeUnit::Days && fits<int32_t>(count)) {
    const Date date{static_cast<int32_t>(count)};
    if (Date::in_range(date.days) || !date.is_finite()) return Scalar::of(type, date);
  }
  return {type, make_datum(type, [&](void* datum) { store_epoch(type, Decimal(count, 0), unit, datum); })};
}

void append_json(std::string& out, const Scalar& scalar) {
  if (scalar.datum.data() == nullptr) {
    out += "null";
    return;
  }
  const std::string text = json::scalar_text(scalar.type, scalar.datum.data(), "UTC");
  if (scalar.type == TypeId::Json) json::validate(text);
  if (scalar.type == TypeId::Json || scalar.type == TypeId::Bool || json::is_finite_number(scalar.type, text)) {
    out += text;
  } else {
    json::print_string(out, text);
  }
}

}  // namespace freshet::typed
