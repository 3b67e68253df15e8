#include "formats/protobuf/value_reader.h"

#include <fmt/format.h>

#include "formats/protobuf/scalars.h"
#include "functions/arrays/array.h"
#include "functions/json/sql_values.h"

namespace freshet::protobuf {
namespace {

using namespace typed;
using Absence = FieldType::Absence;

/// The one field of a message that is just a list, which is how a list gets to be absent rather than empty.
const FieldType* list_in(const FieldType& field) {
  if (field.message == nullptr || field.is_repeated() || field.message->fields.size() != 1) return nullptr;
  return field.message->fields[0].is_repeated() ? field.message->fields.data() : nullptr;
}

bool one_suits(const FieldType& field, const Destination& to) {
  if (field.kind == Kind::Unresolved) return false;
  if (field.kind == Kind::Enum) return to.takes_json() || is_integer(to.type.id);
  return to.takes_json() || (scalar_type(field) != TypeId::Unknown && to.allows(scalar_type(field)));
}

}  // namespace

bool suits(const FieldType& field, const Destination& to) {
  if (is_array(to.type.id) && list_in(field) != nullptr) return suits(*list_in(field), to);
  if (!field.is_repeated() || to.takes_json()) return one_suits(field, to);
  return is_array(to.type.id) && !field.is_map && one_suits(field, to.element());
}

void ValueReader::for_each_element(const FieldType& field, Occurrences values, const auto& use) {
  const WireType plain = field.wire_type();
  for (const WireValue& value : values) {
    if (value.type == plain || field.kind == Kind::Unresolved) {
      use(Occurrences(&value, 1));
      continue;
    }
    for (Input packed(value.bytes); !packed.rest().empty();) {
      const WireValue number = read_number(packed, plain);
      use(Occurrences(&number, 1));
    }
  }
}

Scalar ValueReader::scalar(const FieldType& field, Occurrences values) {
  if (field.message != nullptr) {
    return open(*field.message, values, [&](const SplitMessage& message) {
      return message.type().meaning == Meaning::Wrapper ? scalar(message.type().fields[0], message[0])
                                                        : scalar_of(message);
    });
  }
  if (values.empty() && !field.default_bytes.empty()) return reading.copy_of(scalar_type(field), field.default_bytes);
  const Scalar plain = scalar_of(field, values.empty() ? WireValue{.bits = field.default_bits} : values.back());
  if (field.kind != Kind::Enum) return plain;
  const auto symbol = field.symbols->find(static_cast<int32_t>(functions::load<int64_t>(plain.datum.data())));
  return symbol == field.symbols->end() ? plain : reading.copy_of(TypeId::Text, symbol->second);
}

Element ValueReader::read_one(const FieldType& field, Occurrences values, const Destination& to) {
  if (field.kind == Kind::Enum && is_integer(to.type.id)) {
    return reading.convert(scalar_of(field, values.empty() ? WireValue{.bits = field.default_bits} : values.back()),
                           to);
  }
  // A field of strings holds the text of JSON, but an enum's symbol is a JSON string.
  if (scalar_type(field) != TypeId::Unknown && !(field.kind == Kind::Enum && is_json(to.type.id))) {
    return reading.convert(scalar(field, values), to);
  }
  std::string json;
  append_one(json, field, values);
  return reading.convert_json(json, to);
}

Element ValueReader::read(const FieldType& field, Occurrences values, const Destination& to) {
  if (values.empty() && field.absence == Absence::Null) return {};
  if (is_array(to.type.id) && list_in(field) != nullptr) {
    return open(*field.message, values, [&](const SplitMessage& list) { return read(*list_in(field), list[0], to); });
  }
  if (!field.is_repeated()) {
    // A string that was never set is no date or number, but there is nothing wrong with it.
    const bool is_unset = values.empty() && field.kind == Kind::String && field.default_bytes.empty();
    if (is_unset && !is_textual(to.type.id) && to.type.id != TypeId::Bytea) return {};
    return read_one(field, values, to);
  }
  if (to.takes_json()) {
    std::string json;
    append_json(json, field, values);
    return reading.convert_json(json, to);
  }
  functions::ArrayBuilder elements(element_of(to.type.id));
  for_each_element(field, values, [&](Occurrences one) { elements.add(read_one(field, one, to.element()).data()); });
  return Element(elements.finish(reading.context()));
}

void ValueReader::append_json(std::string& out, const FieldType& field, Occurrences values) {
  if (!field.is_repeated()) return append_one(out, field, values);
  out += field.is_map ? '{' : '[';
  for_each_element(field, values, [&](Occurrences one) {
    Reading::start_element(out);
    if (!field.is_map) return append_one(out, field, one);
    open(*field.message, one, [&](const SplitMessage& entry) { append_entry(out, entry); });
  });
  out += field.is_map ? '}' : ']';
}

void ValueReader::append_one(std::string& out, const FieldType& field, Occurrences values) {
  if (field.kind == Kind::Unresolved) {
    throw Error(sqlstate::kUndefinedObject, fmt::format("type {} is not defined", field.description));
  }
  if (field.kind == Kind::Enum && field.description == "google.protobuf.NullValue") return typed::append_json(out, {});
  if (scalar_type(field) != TypeId::Unknown) return typed::append_json(out, scalar(field, values));
  open(*field.message, values, [&](const SplitMessage& message) { append_message(out, message); });
}

void ValueReader::append_message(std::string& out, const SplitMessage& message) {
  const MessageType& type = message.type();
  const bool has_names = type.meaning != Meaning::JsonValue;  // Each of those has one field present, at most.
  const size_t start = out.size();
  if (has_names) out += '{';
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (message[i].empty() && type.fields[i].absence == Absence::Null) continue;
    if (has_names) reading.start_member(out, type.names[i][0]);
    append_json(out, type.fields[i], message[i]);
  }
  if (has_names) out += '}';
  if (out.size() == start) typed::append_json(out, {});
}

void ValueReader::append_entry(std::string& out, const SplitMessage& entry) {
  const Scalar key = scalar(entry.type().fields[0], entry[0]);
  const std::string name = functions::json::scalar_text(key.type, key.datum.data(), "UTC");
  typed::append_json(out, string_scalar(TypeId::Text, name));
  out += ':';
  append_one(out, entry.type().fields[1], entry[1]);
}

}  // namespace freshet::protobuf
