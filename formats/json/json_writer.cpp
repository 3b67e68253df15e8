#include "formats/json/json_writer.h"

#include <algorithm>

#include "common/base64.h"
#include "functions/arrays/array.h"
#include "functions/json/json_text.h"
#include "functions/json/sql_values.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

void append_array(std::string& out, const void* datum, JsonDocuments documents) {
  const auto array = functions::load<functions::Array>(datum);
  const functions::ArrayView elements(array);
  out += '[';
  for (size_t i = 0; i < elements.size(); ++i) {
    if (i > 0) out += ',';
    append_json_value(out, elements.element_type(), elements[i].data(), documents);
  }
  out += ']';
}

/// A record is one line. Valid JSON has line ends only between its tokens, where a space does as well.
void append_document(std::string& out, Type type, const void* datum) {
  const auto start = static_cast<ptrdiff_t>(out.size());
  append_text(out, type, datum);
  std::replace_if(out.begin() + start, out.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
}

void append_number(std::string& out, Type type, const void* datum) {
  const size_t start = out.size();
  append_text(out, type, datum);
  if (!functions::json::is_finite_number(type.id, out)) out.insert(start, 1, '"') += '"';
}

void append_timestamp(std::string& out, Type type, const void* datum) {
  out += '"';
  const size_t start = out.size();
  append_text(out, type, datum);
  if (const size_t space = out.find(' ', start); space != std::string::npos) out[space] = 'T';
  if (const size_t zone = out.find("+00", start); zone != std::string::npos) out.replace(zone, 3, "Z");
  out += '"';
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  const auto needs_escape = [](char c) { return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(text, needs_escape)) return functions::json::print_string(out, text);
  out += '"';
  out += text;
  out += '"';
}

void append_json_value(std::string& out, Type type, const void* datum, JsonDocuments documents) {
  using enum TypeId;
  if (datum == nullptr) {
    out += "null";
  } else if (type.id == Bool) {
    out += *static_cast<const bool*>(datum) ? "true" : "false";
  } else if (is_number(type.id)) {
    append_number(out, type, datum);
  } else if (is_string(type.id)) {
    append_json_string(out, static_cast<const String*>(datum)->view());
  } else if (is_timestamp(type.id)) {
    append_timestamp(out, type, datum);
  } else if ((type.id == Json || type.id == Jsonb) && documents == JsonDocuments::Nested) {
    append_document(out, type, datum);
  } else if (type.id == Bytea) {
    out += '"';
    append_base64(out, static_cast<const String*>(datum)->view());
    out += '"';
  } else if (is_array(type.id)) {
    append_array(out, datum, documents);
  } else {
    std::string text;
    append_text(text, type, datum);
    append_json_string(out, text);
  }
}

JsonWriter::JsonWriter(const Schema& fields, JsonDocuments documents) : documents_(documents) {
  for (const Field& field : fields) {
    std::string prefix = prefixes_.empty() ? "" : ",";
    append_json_string(prefix, field.name);
    prefixes_.push_back(prefix + ':');
  }
}

void JsonWriter::append_row(std::string& out, const Batch& rows, size_t row) const {
  out += '{';
  for (size_t column = 0; column < prefixes_.size(); ++column) {
    out += prefixes_[column];
    append_json_value(out, rows.columns[column].type, rows.columns[column].at(row), documents_);
  }
  out += '}';
}

}  // namespace freshet
