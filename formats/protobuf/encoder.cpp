// Rows as proto3 messages, with a field for each column, numbered from 1.

#include <fmt/format.h>

#include <set>

#include "formats/protobuf/dialect.h"
#include "formats/protobuf/protobuf_format.h"
#include "formats/protobuf/schema.h"
#include "functions/arrays/array.h"
#include "functions/text_form.h"

namespace freshet {
namespace protobuf {
namespace {

using functions::load;
using typed::append_varint;

/// How values of an SQL type are written.
struct Spelling {
  std::string_view name;
  std::string_view list;  ///< The message that holds an array which may be NULL.
  WireType wire_type;
};

Spelling spelling_of(TypeId type) {
  switch (type) {
    case TypeId::Bool:
      return {"bool", "BoolList", WireType::Varint};
    case TypeId::Int16:
    case TypeId::Int32:
      return {"int32", "Int32List", WireType::Varint};
    case TypeId::Int64:
      return {"int64", "Int64List", WireType::Varint};
    case TypeId::Float32:
      return {"float", "FloatList", WireType::Fixed32};
    case TypeId::Float64:
      return {"double", "DoubleList", WireType::Fixed64};
    case TypeId::Bytea:
      return {"bytes", "BytesList", WireType::Sized};
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return {".google.protobuf.Timestamp", "TimestampList", WireType::Sized};
    default:
      return {"string", "StringList", WireType::Sized};
  }
}

std::string proto_file(const RecordSpec& spec) {
  std::string fields;
  std::set<std::string> lists;
  bool has_timestamps = false;
  for (size_t number = 0; const Field& field : spec.fields) {
    const Spelling spelling = spelling_of(element_of(field.type.id));
    has_timestamps = has_timestamps || is_timestamp(element_of(field.type.id));
    std::string type(spelling.name);
    if (is_array(field.type.id) && field.nullable) {
      lists.insert(fmt::format("\n  message {} {{\n    repeated {} values = 1;\n  }}\n", spelling.list, type));
      type = spelling.list;
    } else if (is_array(field.type.id)) {
      type.insert(0, "repeated ");
    } else if (field.nullable && !is_timestamp(field.type.id)) {
      type.insert(0, "optional ");
    }
    fields += fmt::format("  {} {} = {};\n", type, field.name, ++number);
  }
  return fmt::format("syntax = \"proto3\";\npackage {};\n\n{}message {} {{\n{}{}}}\n",
                     typed::namespace_for(kDialect, spec),
                     has_timestamps ? "import \"google/protobuf/timestamp.proto\";\n\n" : "", typed::record_name(spec),
                     fields, fmt::join(lists, ""));
}

Error cannot_hold(std::string_view what, std::string hint) {
  return Error(sqlstate::kDataException, fmt::format("Protobuf cannot hold {}", what)).with_hint(std::move(hint));
}

void append_sized(std::string& out, uint32_t number, std::string_view bytes) {
  append_tag(out, number, WireType::Sized);
  append_varint(out, bytes.size());
  out += bytes;
}

void append_timestamp(std::string& out, TypeId type, int64_t micros) {
  using namespace functions;
  if (micros < to_days({1, 1, 1}) * kMicrosPerDay || micros >= to_days({10'000, 1, 1}) * kMicrosPerDay) {
    throw cannot_hold("the timestamp " + to_text(Value::of(type, micros)),
                      "Its years go from 1 to 9999. Cast the column to text in a view.");
  }
  const int64_t parts[] = {floor_div(micros, kMicrosPerSecond), floor_mod(micros, kMicrosPerSecond) * 1000};
  for (uint32_t number = 1; number <= std::size(parts); ++number) {
    if (parts[number - 1] == 0) continue;
    append_tag(out, number, WireType::Varint);
    append_varint(out, parts[number - 1]);
  }
}

/// With no tag and no size.
void append_content(std::string& out, TypeId type, const void* datum) {
  switch (type) {
    case TypeId::Bool:
    case TypeId::Float32:
    case TypeId::Float64:
      out.append(static_cast<const char*>(datum), Type(type).width());
      return;
    case TypeId::Int16:
      return append_varint(out, int64_t{load<int16_t>(datum)});
    case TypeId::Int32:
      return append_varint(out, int64_t{load<int32_t>(datum)});
    case TypeId::Int64:
      return append_varint(out, load<int64_t>(datum));
    case TypeId::Bytea:
      out += load<std::string_view>(datum);
      return;
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return append_timestamp(out, type, load<int64_t>(datum));
    default:
      return append_text(out, type, datum);
  }
}

/// Numbers are packed into one field.
void append_repeated(std::string& out, uint32_t number, const functions::Array& array) {
  const functions::ArrayView elements(array);
  const bool is_packed = spelling_of(elements.element_type()).wire_type != WireType::Sized;
  std::string content;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements.is_null(i)) throw cannot_hold("a NULL in an array", "Use array_remove() or to_jsonb() in a view.");
    append_content(content, elements.element_type(), elements[i].data());
    if (is_packed && i + 1 < elements.size()) continue;
    append_sized(out, number, content);
    content.clear();
  }
}

class Encoder final : public RecordEncoder {
 public:
  explicit Encoder(const RecordSpec& spec) : fields_(spec.fields) {
    const std::string text = proto_file(spec);
    const ParsedSchema checked({.text = text});  // Proto3 refuses names that differ only in case and underscores.
    frame_ = typed::register_schema(kDialect, spec, text) + '\0';  // The file's first message.
  }

  void encode(std::string& out, const Batch& rows, size_t row) override {
    out += frame_;
    for (uint32_t i = 0; i < fields_.size(); ++i) {
      const void* datum = rows.columns[i].at(row);
      if (datum == nullptr && !fields_[i].nullable) throw typed::null_in(fields_[i]);
      try {
        if (datum != nullptr) append_field(out, i + 1, fields_[i], datum);
      } catch (Error& error) {
        error.message = fmt::format("column \"{}\": {}", fields_[i].name, error.message);
        throw;
      }
    }
  }

 private:
  void append_field(std::string& out, uint32_t number, const Field& field, const void* datum) {
    content_.clear();
    if (is_array(field.type.id)) {
      if (!field.nullable) return append_repeated(out, number, load<functions::Array>(datum));
      append_repeated(content_, 1, load<functions::Array>(datum));
      return append_sized(out, number, content_);
    }
    append_content(content_, field.type.id, datum);
    const WireType wire_type = spelling_of(field.type.id).wire_type;
    const bool is_zero =
        wire_type == WireType::Sized ? content_.empty() : content_.find_first_not_of('\0') == std::string::npos;
    // Other writers leave these out too, and a key must have the same bytes as theirs to land in the same partition.
    if (is_zero && !field.nullable && !is_timestamp(field.type.id)) return;
    if (wire_type == WireType::Sized) return append_sized(out, number, content_);
    append_tag(out, number, wire_type);
    out += content_;
  }

  Schema fields_;
  std::string frame_;
  std::string content_;
};

}  // namespace
}  // namespace protobuf

std::unique_ptr<RecordEncoder> open_protobuf_encoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<protobuf::Encoder>(spec);
}

}  // namespace freshet
