#include "formats/avro/value_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "functions/arrays/array.h"

namespace freshet::avro {
namespace {

using namespace typed;

bool is_whole_number(const Node& type) { return type.kind == Kind::Int || type.kind == Kind::Long; }

Scalar duration(Input parts) {
  const auto months = parts.little_endian<uint32_t>();
  const auto days = parts.little_endian<uint32_t>();
  const auto millis = parts.little_endian<uint32_t>();
  if (!functions::fits<int32_t>(months) || !functions::fits<int32_t>(days)) throw malformed("interval out of range");
  return Scalar::of(TypeId::Interval,
                    Interval{int64_t{millis} * 1000, static_cast<int32_t>(days), static_cast<int32_t>(months)});
}

}  // namespace

bool suits(const Node& type, const Destination& to) {
  if (type.kind == Kind::Null || to.takes_json()) return true;
  if (type.kind == Kind::Union) {
    return type.without_null().kind == Kind::Null || std::ranges::any_of(type.parts, [&](const Node* branch) {
             return branch->kind != Kind::Null && suits(*branch, to);
           });
  }
  if (type.kind == Kind::Array) return is_array(to.type.id) && suits(*type.parts[0], to.element());
  if (type.meaning == TypeId::Unknown) return false;
  return (is_whole_number(type) && is_integer(to.type.id)) || to.allows(type.meaning);
}

int64_t ValueReader::number(Kind kind) {
  const int64_t value = input.zigzag();
  if (kind == Kind::Int && !functions::fits<int32_t>(value)) throw malformed("an int has over 32 bits");
  return value;
}

std::string_view ValueReader::bytes() {
  const int64_t size = input.zigzag();
  if (size < 0) throw malformed("a length is negative");
  return input.take(size);
}

size_t ValueReader::choice(size_t count) {
  const int64_t index = input.zigzag();
  if (static_cast<uint64_t>(index) < count) return index;
  throw malformed(fmt::format("a union or enum of {} has no choice {}", count, index));
}

// Items come in blocks, each after its count, up to a count of 0. A negative count is followed by the block's size.
void ValueReader::for_each_item(const auto& read_item) {
  const Reading::Level level(reading);
  while (const int64_t count = input.zigzag()) {
    const int64_t size = count < 0 ? input.zigzag() : 0;
    const size_t before = input.rest().size();
    for (int64_t left = count; left != 0; left += count < 0 ? 1 : -1) {
      reading.spend();
      read_item();
    }
    if (count < 0 && static_cast<size_t>(size) != before - input.rest().size()) {
      throw malformed("a block of items does not have the size that it states");
    }
  }
}

Scalar ValueReader::scalar(const Node& type) {
  switch (type.kind) {
    case Kind::Boolean: {
      const auto byte = input.little_endian<uint8_t>();
      if (byte > 1) throw malformed("a boolean is neither 0 nor 1");
      return Scalar::of(TypeId::Bool, byte == 1);
    }
    case Kind::Int:
    case Kind::Long: {
      const int64_t value = number(type.kind);
      return type.meaning == TypeId::Int64 ? Scalar::of(type.meaning, value)
                                           : time_scalar(type.meaning, value, type.unit);
    }
    case Kind::Float:
      return Scalar::of(TypeId::Float32, input.little_endian<float>());
    case Kind::Double:
      return Scalar::of(TypeId::Float64, input.little_endian<double>());
    case Kind::Enum:
      return reading.copy_of(TypeId::Text, type.symbols[choice(type.symbols.size())]);
    case Kind::Record: {  // Debezium's VariableScaleDecimal.
      const int64_t scale = number(Kind::Int);
      return decimal_scalar(bytes(), scale);
    }
    default:
      break;
  }
  const std::string_view content = type.kind == Kind::Fixed ? input.take(type.size) : bytes();
  if (type.meaning == TypeId::Numeric) return decimal_scalar(content, type.scale);
  if (type.meaning == TypeId::Interval) return duration(Input(content));
  if (type.meaning != TypeId::TimestampTz) return string_scalar(type.meaning, content);
  return {type.meaning, reading.convert(string_scalar(TypeId::Text, content), {type.meaning})};
}

Element ValueReader::array(const Node& type, const Destination& to) {
  functions::ArrayBuilder elements(element_of(to.type.id));
  for_each_item([&] { elements.add(read(*type.parts[0], to.element()).data()); });
  return Element(elements.finish(reading.context()));
}

Element ValueReader::read(const Node& declared, const Destination& to) {
  const Node& type = declared.kind == Kind::Union ? *declared.parts[choice(declared.parts.size())] : declared;
  if (type.kind == Kind::Null) return {};
  if (type.kind == Kind::Array && is_array(to.type.id)) return array(type, to);
  if (is_whole_number(type) && is_integer(to.type.id)) {
    return reading.convert(Scalar::of(TypeId::Int64, number(type.kind)), to);
  }

  // A field of strings holds the text of JSON. A symbol, or a string among other choices, is a JSON string.
  const bool as_json = type.meaning == TypeId::Unknown ||
                       (is_json(to.type.id) && (type.kind == Kind::Enum || &declared.without_null() != &type));
  if (!as_json) return reading.convert(scalar(type), to);
  if (!to.takes_json()) throw to.refusal(type.description);
  std::string json;
  append_json(json, type);
  return reading.convert_json(json, to);
}

void ValueReader::append_json(std::string& out, const Node& type) {
  if (type.meaning != TypeId::Unknown) return typed::append_json(out, scalar(type));
  if (type.kind == Kind::Null) return typed::append_json(out, {});
  if (type.kind == Kind::Union) return append_json(out, *type.parts[choice(type.parts.size())]);

  out += type.kind == Kind::Array ? '[' : '{';
  if (type.kind == Kind::Record) {
    const Reading::Level level(reading);
    for (size_t i = 0; i < type.parts.size(); ++i) {
      reading.start_member(out, type.names[i][0]);
      append_json(out, *type.parts[i]);
    }
  } else {
    for_each_item([&] {
      Reading::start_element(out);
      if (type.kind == Kind::Map) {
        typed::append_json(out, string_scalar(TypeId::Text, bytes()));
        out += ':';
      }
      append_json(out, *type.parts[0]);
    });
  }
  out += type.kind == Kind::Array ? ']' : '}';
}

void ValueReader::skip(const Node& type) {
  switch (type.kind) {
    case Kind::Null:
      break;
    case Kind::Boolean:
    case Kind::Float:
    case Kind::Double:
      scalar(type);
      break;
    case Kind::Int:
    case Kind::Long:
      number(type.kind);
      break;
    case Kind::Bytes:
    case Kind::String:
      bytes();
      break;
    case Kind::Fixed:
      input.take(type.size);
      break;
    case Kind::Enum:
      choice(type.symbols.size());
      break;
    case Kind::Union:
      skip(*type.parts[choice(type.parts.size())]);
      break;
    case Kind::Array:
    case Kind::Map:
      for_each_item([&] {
        if (type.kind == Kind::Map) bytes();
        skip(*type.parts[0]);
      });
      break;
    case Kind::Record: {
      const Reading::Level level(reading);
      for (const Node* field : type.parts) {
        reading.spend();
        skip(*field);
      }
    }
  }
}

}  // namespace freshet::avro
