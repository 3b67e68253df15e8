#include "formats/protobuf/schema.h"

#include <algorithm>
#include <bit>

#include "formats/protobuf/proto_files.h"

namespace freshet::protobuf {
namespace {

namespace pb = google::protobuf;
using pb::FieldDescriptor;
using Declarations = pb::RepeatedPtrField<pb::DescriptorProto>;

static_assert(static_cast<int>(Kind::SInt64) == FieldDescriptor::TYPE_SINT64);

struct WellKnown {
  std::string_view name;
  std::string_view fields;  ///< Their types from number 1 on. A message of that name but another shape means nothing.
  Meaning meaning;
};

constexpr WellKnown kWellKnown[] = {
    {"google.protobuf.Timestamp", "int64 int32 ", Meaning::Timestamp},
    {"google.protobuf.Duration", "int64 int32 ", Meaning::Duration},
    {"google.type.Date", "int32 int32 int32 ", Meaning::Date},
    {"google.type.TimeOfDay", "int32 int32 int32 int32 ", Meaning::TimeOfDay},
    {"confluent.type.Decimal", "bytes uint32 int32 ", Meaning::Decimal},
};

Meaning meaning_of(const MessageType& message, const std::string& file) {
  if (file == "google/protobuf/wrappers.proto") return Meaning::Wrapper;
  if (file == "google/protobuf/struct.proto") return Meaning::JsonValue;
  const auto* known = std::ranges::find(kWellKnown, message.name, &WellKnown::name);
  if (known == std::end(kWellKnown)) return Meaning::None;
  std::string shape;
  for (uint32_t number = 0; const FieldType& field : message.fields) {
    shape += field.number == ++number && !field.is_repeated() ? field.description + " " : "? ";
  }
  return shape == known->fields ? known->meaning : Meaning::None;
}

FieldType::Absence absence_of(const FieldDescriptor& field) {
  using enum FieldType::Absence;
  if (field.is_repeated()) return Empty;
  if (field.is_required()) return Error;
  return !field.has_presence() || (field.has_default_value() && field.containing_oneof() == nullptr) ? Default : Null;
}

/// As it would lie on the wire.
uint64_t default_bits(const FieldDescriptor& field) {
  const bool zigzag = field.type() == FieldDescriptor::TYPE_SINT32 || field.type() == FieldDescriptor::TYPE_SINT64;
  const auto coded = [&](int64_t value) { return zigzag ? typed::to_zigzag(value) : static_cast<uint64_t>(value); };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return coded(field.default_value_int32());
    case FieldDescriptor::CPPTYPE_INT64:
      return coded(field.default_value_int64());
    case FieldDescriptor::CPPTYPE_UINT32:
      return field.default_value_uint32();
    case FieldDescriptor::CPPTYPE_UINT64:
      return field.default_value_uint64();
    case FieldDescriptor::CPPTYPE_FLOAT:
      return std::bit_cast<uint32_t>(field.default_value_float());
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return std::bit_cast<uint64_t>(field.default_value_double());
    case FieldDescriptor::CPPTYPE_BOOL:
      return field.default_value_bool() ? 1 : 0;
    case FieldDescriptor::CPPTYPE_ENUM:
      return coded(field.default_value_enum()->number());
    default:
      return 0;
  }
}

}  // namespace

class ParsedSchema::Translator {
 public:
  explicit Translator(ParsedSchema& schema) : schema_(schema) {}

  void translate(const ProtoFiles& files) {
    schema_.top_ = declared(files.declarations().message_type(), [&](int i) { return files.main().message_type(i); });
    // Not by recursion, since messages may refer to each other in a chain of any length.
    while (!unfilled_.empty()) {
      const pb::Descriptor* next = unfilled_.back();
      unfilled_.pop_back();
      fill(*message_for(next), *next);
    }
  }

 private:
  /// Leaves out those that the parser makes up for maps, which the indexes in a record's frame do not count.
  std::vector<const MessageType*> declared(const Declarations& declarations,
                                           const std::function<const pb::Descriptor*(int)>& descriptor_at) {
    std::vector<const MessageType*> found;
    for (int i = 0; i < declarations.size(); ++i) {
      if (declarations[i].options().map_entry()) continue;
      const pb::Descriptor* descriptor = descriptor_at(i);
      MessageType* message = message_for(descriptor);
      message->nested = declared(declarations[i].nested_type(), [&](int j) { return descriptor->nested_type(j); });
      found.push_back(message);
    }
    return found;
  }

  MessageType* message_for(const pb::Descriptor* descriptor) {
    MessageType*& message = messages_[descriptor];
    if (message == nullptr) {
      message = &schema_.messages_.emplace_back(MessageType{descriptor->full_name()});
      unfilled_.push_back(descriptor);
    }
    return message;
  }

  const std::map<int32_t, std::string>* symbols_for(const pb::EnumDescriptor* type) {
    std::map<int32_t, std::string>*& symbols = enums_[type];
    if (symbols == nullptr) {
      symbols = &schema_.enums_.emplace_back();
      for (int i = 0; i < type->value_count(); ++i) symbols->emplace(type->value(i)->number(), type->value(i)->name());
    }
    return symbols;
  }

  void fill(MessageType& message, const pb::Descriptor& descriptor) {
    std::vector<const FieldDescriptor*> fields;
    for (int i = 0; i < descriptor.field_count(); ++i) fields.push_back(descriptor.field(i));
    std::ranges::sort(fields, {}, &FieldDescriptor::number);
    for (const FieldDescriptor* field : fields) {
      message.fields.push_back(field_of(*field));
      message.names.push_back({field->name(), field->json_name()});
    }
    message.oneofs = descriptor.oneof_decl_count();
    message.meaning = meaning_of(message, descriptor.file()->name());
  }

  FieldType field_of(const FieldDescriptor& field) {
    FieldType result{static_cast<uint32_t>(field.number()), static_cast<Kind>(field.type()), field.type_name(),
                     absence_of(field)};
    if (const pb::OneofDescriptor* oneof = field.real_containing_oneof()) result.oneof = oneof->index();
    const pb::Descriptor* message = field.message_type();
    const pb::EnumDescriptor* enumeration = field.enum_type();
    if (message != nullptr) result.description = message->full_name();
    if (enumeration != nullptr) result.description = enumeration->full_name();

    if ((message != nullptr && message->file()->is_placeholder()) ||
        (enumeration != nullptr && enumeration->file()->is_placeholder())) {
      result.kind = Kind::Unresolved;
    } else if (message != nullptr) {
      result.message = message_for(message);
      result.is_map = field.is_map();
    } else {
      if (enumeration != nullptr) result.symbols = symbols_for(enumeration);
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) result.default_bytes = field.default_value_string();
      result.default_bits = default_bits(field);
    }
    return result;
  }

  ParsedSchema& schema_;
  std::map<const pb::Descriptor*, MessageType*> messages_;
  std::map<const pb::EnumDescriptor*, std::map<int32_t, std::string>*> enums_;
  std::vector<const pb::Descriptor*> unfilled_;
};

ParsedSchema::ParsedSchema(const RegisteredSchema& schema) { Translator(*this).translate(ProtoFiles(schema)); }

WireType FieldType::wire_type() const {
  switch (kind) {
    case Kind::Double:
    case Kind::Fixed64:
    case Kind::SFixed64:
      return WireType::Fixed64;
    case Kind::Float:
    case Kind::Fixed32:
    case Kind::SFixed32:
      return WireType::Fixed32;
    case Kind::String:
    case Kind::Bytes:
    case Kind::Message:
      return WireType::Sized;
    case Kind::Group:
      return WireType::GroupStart;
    default:
      return WireType::Varint;
  }
}

std::optional<size_t> MessageType::find(uint32_t number) const {
  if (number <= fields.size() && fields[number - 1].number == number) return number - 1;
  const auto field = std::ranges::lower_bound(fields, number, {}, &FieldType::number);
  if (field == fields.end() || field->number != number) return std::nullopt;
  return field - fields.begin();
}

}  // namespace freshet::protobuf
