#include "formats/avro/row_writer.h"

#include <fmt/format.h>

#include "formats/avro/dialect.h"
#include "formats/avro/logical_types.h"
#include "functions/arrays/array.h"
#include "functions/decimal.h"
#include "functions/text_form.h"

namespace freshet::avro {
namespace {

using functions::load;
using typed::append_zigzag;

/// Avro's decimal has one scale, from 0 to its precision. Any other NUMERIC goes as text.
bool is_decimal(Type type) { return type.id == TypeId::Numeric && type.scale >= 0 && type.scale <= type.precision; }

Type element_type(Type array) { return {element_of(array.id), array.precision, array.scale}; }

std::string declaration_of(Type type) {
  const auto logical = [](std::string_view base, std::string_view name) {
    return fmt::format(R"({{"type":"{}","logicalType":"{}"}})", base, name);
  };
  if (is_array(type.id)) {
    return fmt::format(R"({{"type":"array","items":["null",{}]}})", declaration_of(element_type(type)));
  }
  if (is_decimal(type)) {
    return fmt::format(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})", type.precision,
                       type.scale);
  }
  switch (type.id) {
    case TypeId::Bool:
      return R"("boolean")";
    case TypeId::Int16:
    case TypeId::Int32:
      return R"("int")";
    case TypeId::Int64:
      return R"("long")";
    case TypeId::Float32:
      return R"("float")";
    case TypeId::Float64:
      return R"("double")";
    case TypeId::Bytea:
      return R"("bytes")";
    case TypeId::Date:
      return logical("int", "date");
    case TypeId::Time:
      return logical("long", "time-micros");
    case TypeId::Timestamp:
      return logical("long", "local-timestamp-micros");
    case TypeId::TimestampTz:
      return logical("long", "timestamp-micros");
    case TypeId::Uuid:
      return logical("string", "uuid");
    case TypeId::Json:
    case TypeId::Jsonb:
      return fmt::format(R"({{"type":"string","connect.name":"{}"}})", kDebeziumJson);
    default:
      return R"("string")";
  }
}

/// In two's complement, in as few bytes as hold the sign too.
void append_decimal(std::string& out, const Decimal& value, int scale) {
  const Int128 digits =
      value.scale() == scale
          ? value.digits()
          : static_cast<Int128>(functions::rescale(value, scale, functions::Rounding::HalfAwayFromZero).digits);
  int size = 1;
  while ((digits < 0 ? ~digits : digits) >> (8 * size - 1) != 0) ++size;
  append_zigzag(out, size);
  while (size-- > 0) out += static_cast<char>(digits >> (8 * size));
}

void append_value(std::string& out, Type type, const void* datum);

void append_nullable(std::string& out, Type type, const void* datum) {
  append_zigzag(out, datum == nullptr ? kNullBranch : kValueBranch);
  if (datum != nullptr) append_value(out, type, datum);
}

void append_array(std::string& out, Type type, const functions::Array& array) {
  const functions::ArrayView elements(array);
  if (elements.size() > 0) append_zigzag(out, static_cast<int64_t>(elements.size()));
  for (size_t i = 0; i < elements.size(); ++i) append_nullable(out, element_type(type), elements[i].data());
  append_zigzag(out, 0);
}

void append_value(std::string& out, Type type, const void* datum) {
  if (is_array(type.id)) return append_array(out, type, load<functions::Array>(datum));
  if (is_decimal(type)) return append_decimal(out, load<Decimal>(datum), type.scale);
  switch (type.id) {
    case TypeId::Bool:
    case TypeId::Float32:
    case TypeId::Float64:
      out.append(static_cast<const char*>(datum), type.width());
      return;
    case TypeId::Int16:
      return append_zigzag(out, load<int16_t>(datum));
    case TypeId::Int32:
    case TypeId::Date:
      return append_zigzag(out, load<int32_t>(datum));
    case TypeId::Int64:
    case TypeId::Time:
      return append_zigzag(out, load<int64_t>(datum));
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return append_zigzag(out, std::clamp(load<int64_t>(datum), kJdbcMinusInfinity, kJdbcInfinity));
    case TypeId::Text:
    case TypeId::Varchar:
    case TypeId::Bytea:
      return append_bytes(out, load<std::string_view>(datum));
    default:
      std::string text;
      append_text(text, type, datum);
      return append_bytes(out, text);
  }
}

}  // namespace

void append_bytes(std::string& out, std::string_view bytes) {
  append_zigzag(out, std::ssize(bytes));
  out += bytes;
}

std::string RowWriter::declaration(std::string_view space, std::string_view name) const {
  std::vector<std::string> fields;
  for (const Field& field : fields_) {
    const std::string type = declaration_of(field.type);
    // The default lets a registry take a schema that has gained this field as compatible.
    fields.push_back(field.nullable
                         ? fmt::format(R"({{"name":"{}","type":["null",{}],"default":null}})", field.name, type)
                         : fmt::format(R"({{"name":"{}","type":{}}})", field.name, type));
  }
  return fmt::format(R"({{"type":"record","name":"{}","namespace":"{}","fields":[{}]}})", name, space,
                     fmt::join(fields, ","));
}

void RowWriter::append(std::string& out, const Batch& rows, size_t row) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    const void* datum = rows.columns[i].at(row);
    if (!field.nullable && datum == nullptr) throw typed::null_in(field);
    field.nullable ? append_nullable(out, field.type, datum) : append_value(out, field.type, datum);
  }
}

}  // namespace freshet::avro
