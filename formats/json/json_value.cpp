#include "formats/json/json_value.h"

#include <fmt/core.h>

#include "common/base64.h"
#include "formats/epoch.h"
#include "functions/arrays/array.h"
#include "functions/json/json_text.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

namespace json = functions::json;

constexpr size_t kMaxDecimalBytes = 256;
constexpr int32_t kMaxDecimalScale = 1000;

Error bad_value(std::string message) { return {sqlstate::kInvalidTextRepresentation, std::move(message)}; }

Error mismatch(std::string_view what, Type type) {
  return bad_value(fmt::format("{} is no value of type {}", what, type.name()));
}

void parse(const JsonValueReader& reader, Type type, std::string_view text, void* datum) {
  CallContext context{.arena = &reader.arena};
  parse_datum(context, type, text, datum, reader.time_zone);
  if (context.error) throw std::move(*context.error);
}

Decimal decimal_of(const JsonValueReader& reader, std::string_view number) {
  Decimal value;
  parse(reader, TypeId::Numeric, number, &value);
  return value;
}

/// Kafka Connect's decimal, a big-endian two's complement integer in base64, as digits. They lie in the arena.
std::string_view digits_of_base64(std::string_view text, int32_t scale, Arena& arena) {
  const std::optional<std::string_view> bytes = decode_base64(text, arena);
  if (!bytes || bytes->empty()) throw bad_value("the decimal is not in base64");
  if (bytes->size() > kMaxDecimalBytes || scale < -kMaxDecimalScale || scale > kMaxDecimalScale) {
    throw Error(sqlstate::kNumericValueOutOfRange, "value overflows numeric format");
  }
  const bool negative = static_cast<int8_t>(bytes->front()) < 0;
  std::string digits;  // From the last to the first.
  const auto multiply_and_add = [&](int factor, int carry) {
    for (size_t i = 0; i < digits.size() || carry > 0; ++i, carry /= 10) {
      if (i == digits.size()) digits += '0';
      carry += (digits[i] - '0') * factor;
      digits[i] = static_cast<char>('0' + carry % 10);
    }
  };
  for (const char byte : *bytes) multiply_and_add(256, static_cast<uint8_t>(negative ? ~byte : byte));
  if (negative) multiply_and_add(1, 1);
  if (scale < 0 && !digits.empty()) digits.insert(0, -scale, '0');
  digits.resize(std::max<size_t>(digits.size(), std::max(scale, 0) + 1), '0');
  if (scale > 0) digits.insert(scale, 1, '.');
  if (negative) digits += '-';
  char* const kept = arena.allocate(digits.size());
  return {kept, std::ranges::reverse_copy(digits, kept).out};
}

void read_number(const JsonValueReader& reader, std::string_view number, Type type, void* datum) {
  if (is_temporal(type.id)) return store_epoch(type, decimal_of(reader, number), reader.spelling.unit, datum);
  if (type.id == TypeId::Bytea || is_array(type.id)) throw mismatch("a number", type);
  if (is_integer(type.id) && number.find_first_of(".eE") != std::string_view::npos) {
    // Writers that have only floats give 3.0 for 3.
    if (json::Number whole = json::Number::parse(number); whole.least_scale() == 0) {
      whole.scale = 0;
      std::string digits;
      whole.print(digits);
      return parse(reader, type, digits, datum);
    }
  }
  parse(reader, type, number, datum);
}

void read_bytes(const JsonValueReader& reader, std::string_view text, void* datum) {
  if (text.starts_with("\\x")) return parse(reader, TypeId::Bytea, text, datum);
  const ByteSpelling spelling = reader.spelling.bytes;
  const std::optional<std::string_view> bytes = spelling == ByteSpelling::Native
                                                    ? decode_base64(text, reader.arena)
                                                    : decode_spelled_bytes(text, spelling, reader.arena);
  if (!bytes) throw bad_value(R"(a bytea must be in base64, or in hexadecimal after "\x")");
  *static_cast<String*>(datum) = String(*bytes);
}

void read_string(const JsonValueReader& reader, std::string_view text, Type type, void* datum) {
  const JsonSpelling& spelling = reader.spelling;
  if (type.id == TypeId::Bytea) return read_bytes(reader, text, datum);
  if (spelling.decimals == JsonSpelling::Decimals::Undeclared) {
    throw bad_value("a decimal in a string could be digits or base64, and the message has no schema")
        .with_hint("Set the option decimal_encoding to 'base64', which is Debezium's default, or to 'string'.");
  }
  if (spelling.decimals == JsonSpelling::Decimals::Base64) {
    if (!spelling.scale) {
      throw bad_value("a decimal in base64 needs a scale, and the message has no schema")
          .with_hint("Declare the column as NUMERIC(p, s) with the scale that it has upstream.");
    }
    return read_number(reader, digits_of_base64(text, *spelling.scale, reader.arena), type, datum);
  }
  // Some writers quote all 64-bit numbers. With no unit, up to eight digits are a date such as 20240131.
  const bool is_instant = is_timestamp(type.id);
  const bool may_count = spelling.unit == TimeUnit::Undeclared
                             ? is_instant && text.size() > 8
                             : is_instant || type.id == TypeId::Interval || type.id == TypeId::Time;
  if (may_count && is_json_number(text)) return read_number(reader, text, type, datum);
  parse(reader, type, text, datum);
}

/// Debezium's VariableScaleDecimal: {"scale": 2, "value": "MDk="}.
void read_scaled_decimal(const JsonValueReader& reader, std::string_view object, Type type, void* datum) {
  CallContext context{.arena = &reader.arena};
  const functions::Jsonb document = json::parse(context, object);
  const std::optional<json::Node> scale = json::Node(document).member("scale");
  const std::optional<json::Node> value = json::Node(document).member("value");
  if (!scale || scale->kind() != json::Kind::Number || !value || value->kind() != json::Kind::String) {
    throw mismatch("an object", type);
  }
  std::string scale_text;
  scale->number().print(scale_text);
  const int32_t places = parse_value(TypeId::Int32, scale_text).as<int32_t>();
  read_number(reader, digits_of_base64(value->string(), places, reader.arena), type, datum);
}

void read_array(const JsonValueReader& reader, Token array, Type type, void* datum) {
  const Type element_type(element_of(type.id), type.precision, type.scale);
  functions::ArrayBuilder builder(element_type.id);
  reader.tokens.for_each_element(array, [&](Token element) {
    Decimal room;  // The widest datum.
    builder.add(reader.read(element, element_type, &room) ? &room : nullptr);
    return reader.tokens.skip(element);
  });
  CallContext context{.arena = &reader.arena};
  functions::store(datum, builder.finish(context));
}

}  // namespace

bool JsonValueReader::read(Token value, Type type, void* datum) const {
  const std::string_view text = tokens.value_text(value);
  const char first = text.front();
  if (first == 'n') return false;
  if (type.id == TypeId::Json || type.id == TypeId::Jsonb) {
    parse(*this, type, text, datum);
  } else if (first == '"') {
    read_string(*this, tokens.string(value, arena), type, datum);
  } else if (is_bare_non_finite(text)) {
    if (!is_float(type.id)) throw mismatch(text, type).with_hint("A missing value is written as null.");
    parse(*this, type, text, datum);
  } else if (is_textual(type.id)) {
    parse(*this, type, text, datum);
  } else if (first == 't' || first == 'f') {
    if (type.id != TypeId::Bool) throw mismatch(text, type);
    *static_cast<bool*>(datum) = first == 't';
  } else if (first == '[') {
    if (!is_array(type.id)) throw mismatch("an array", type);
    read_array(*this, value, type, datum);
  } else if (first == '{') {
    if (!is_number(type.id)) throw mismatch("an object", type);
    read_scaled_decimal(*this, text, type, datum);
  } else {
    read_number(*this, text, type, datum);
  }
  return true;
}

}  // namespace freshet
