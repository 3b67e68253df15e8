#include "formats/json/json_column.h"

#include "formats/fast_parse.h"
#include "functions/calendar.h"

namespace freshet {
namespace {

static_assert(JsonTokens::kPadding >= kFastParseReach);

// Each of these takes a token's bytes, and either stores what the JsonValueReader would, or returns false.

/// JSON allows no zero before another digit.
[[gnu::always_inline]] inline bool has_leading_zero(const char* text, size_t size) {
  const size_t sign = text[0] == '-' ? 1 : 0;
  return text[sign] == '0' && size > sign + 1;
}

template <class T>
struct WholeNumber {
  using Datum = T;

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, T* datum) const {
    return FastInteger<T>()(text, size, datum) && !has_leading_zero(text, size);
  }
};

/// Up to 18 digits, perhaps with a point among them.
struct PlainNumber {
  static constexpr size_t kMaxSize = 18;

  uint64_t magnitude = 0;
  int decimals = 0;
  bool negative = false;

  [[gnu::always_inline]] bool read(const char* text, size_t size) {
    negative = text[0] == '-';
    const size_t first = negative ? 1 : 0;
    if (size > kMaxSize) return false;
    size_t point = size;
    for (size_t at = first; at < size; ++at) {
      if (const auto digit = static_cast<uint8_t>(text[at] - '0'); digit <= 9) {
        magnitude = magnitude * 10 + digit;
      } else if (text[at] == '.' && point == size && at + 1 < size) {
        point = at;
        decimals = static_cast<int>(size - at - 1);
      } else {
        return false;
      }
    }
    return point > first && !has_leading_zero(text, point);
  }
};

struct PlainDouble {
  using Datum = double;

  /// Both operands are exact, so the quotient is the nearest double.
  [[gnu::always_inline]] bool operator()(const char* text, size_t size, double* datum) const {
    static constexpr double kPowers[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                         1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
    PlainNumber number;
    if (!number.read(text, size) || number.magnitude > uint64_t{1} << 53) return false;
    const double value = static_cast<double>(number.magnitude) / kPowers[number.decimals];
    *datum = number.negative ? -value : value;
    return true;
  }
};

struct PlainDecimal {
  using Datum = Decimal;

  Type type;

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, Decimal* datum) const {
    PlainNumber number;
    if (!number.read(text, size)) return false;
    Int128 digits = number.magnitude;
    int scale = number.decimals;
    if (type.precision != Type::kUnconstrained) {
      if (type.scale < scale || type.scale > static_cast<int>(PlainNumber::kMaxSize)) return false;
      digits *= power_of_ten(type.scale - scale);
      scale = type.scale;
      if (digits >= power_of_ten(std::min(type.precision, Decimal::kMaxDigits))) return false;
    }
    *datum = Decimal(number.negative ? -digits : digits, scale);
    return true;
  }
};

struct Truth {
  using Datum = bool;

  bool operator()(const char* text, size_t size, bool* datum) const {
    *datum = std::string_view(text, size) == "true";
    return *datum || std::string_view(text, size) == "false";
  }
};

/// A string with no escape.
template <class Fast>
struct Quoted {
  using Datum = Fast::Datum;

  Fast fast;
  bool may_have_escapes;

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, Datum* datum) {
    if (text[0] != '"' || (may_have_escapes && std::memchr(text, '\\', size) != nullptr)) return false;
    return fast(text + 1, size - 2, datum);
  }
};

class Instant {
 public:
  using Datum = int64_t;

  Instant(Type type, TimeUnit unit, bool in_utc) : fast_(type, in_utc), ignores_zone_(type.id == TypeId::Timestamp) {
    const int kept = type.precision == Type::kUnconstrained ? 6 : type.precision;
    if (unit == TimeUnit::Seconds) micros_per_unit_ = kMicrosPerSecond;
    if (unit == TimeUnit::Milliseconds && kept >= 3) micros_per_unit_ = 1000;
    if (unit == TimeUnit::Microseconds && kept >= 6) micros_per_unit_ = 1;
  }

  [[gnu::always_inline]] bool operator()(const char* text, size_t size, int64_t* datum) {
    if (text[0] == '"') return fast_(text + 1, size - (ignores_zone_ && text[size - 2] == 'Z' ? 3 : 2), datum);
    return micros_per_unit_ != 0 && WholeNumber<int64_t>()(text, size, datum) &&
           !__builtin_mul_overflow(*datum, micros_per_unit_, datum) && functions::Timestamp::in_range(*datum);
  }

 private:
  FastTimestamp fast_;
  bool ignores_zone_;
  int64_t micros_per_unit_ = 0;  ///< 0 if a number might need rounding.
};

struct NoShortCut {
  using Datum = char;

  bool operator()(const char* /*text*/, size_t /*size*/, char* /*datum*/) const { return false; }
};

template <class Fast>
void read_rows(const JsonColumnReader& reader, Fast fast, size_t& reached, size_t end) {
  const JsonTokens& tokens = reader.values.tokens;
  const Column column = reader.column;
  const size_t width = column.type.width();
  const Token* const slots = reader.slots;
  const size_t stride = reader.stride;
  for (size_t row = reached; row < end; ++row) {
    const Token value = slots[row * stride];
    if (value == 0 || tokens.first(value) == 'n') {
      column.nulls[row] = 1;
      continue;
    }
    const std::string_view text = tokens.text(value);
    void* const datum = column.as<char>() + row * width;
    if (fast(text.data(), text.size(), static_cast<Fast::Datum*>(datum))) [[likely]]
      continue;
    reached = row;
    reader.values.read(value, column.type, datum);
  }
  reached = end;
}

}  // namespace

void JsonColumnReader::read(size_t& row, size_t end) const {
  const auto with = [&](auto fast) { read_rows(*this, fast, row, end); };
  const bool escapes = values.tokens.has_escapes();
  if (values.spelling.decimals == JsonSpelling::Decimals::Base64) return with(NoShortCut());
  switch (column.type.id) {
    case TypeId::Bool:
      return with(Truth());
    case TypeId::Int16:
      return with(WholeNumber<int16_t>());
    case TypeId::Int32:
      return with(WholeNumber<int32_t>());
    case TypeId::Int64:
      return with(WholeNumber<int64_t>());
    case TypeId::Float64:
      return with(PlainDouble());
    case TypeId::Numeric:
      return with(PlainDecimal{column.type});
    case TypeId::Text:
    case TypeId::Varchar:
      return with(Quoted<FastText>{FastText(column.type), escapes});
    case TypeId::Date:
      return with(Quoted<FastDate>{{}, escapes});
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return with(Instant(column.type, values.spelling.unit, values.time_zone == "UTC"));
    default:
      return with(NoShortCut());
  }
}

}  // namespace freshet
