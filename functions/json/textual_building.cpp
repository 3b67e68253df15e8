// Values of type json, made of SQL values. Members keep their order, and each function spaces its text as PostgreSQL's
// does.

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/json_text.h"
#include "functions/json/sql_values.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace json {
namespace {

void append_datum(std::string& out, TypeId type, const void* datum, std::string_view zone) {
  if (datum == nullptr) {
    out += "null";
  } else if (type == TypeId::Json) {
    out += load<std::string_view>(datum);
  } else if (is_array(type) || is_vector(type)) {
    const ArrayView elements(*static_cast<const Array*>(datum));
    out += '[';
    for (size_t i = 0; i < elements.size(); ++i) {
      if (i > 0) out += ',';
      append_datum(out, elements.element_type(), elements[i].data(), zone);
    }
    out += ']';
  } else if (const std::string text = scalar_text(type, datum, zone);
             type == TypeId::Bool || type == TypeId::Jsonb || is_finite_number(type, text)) {
    out += text;
  } else {
    print_string(out, text);
  }
  if (out.size() > String::kMaxSize) throw range_error(TypeId::Text);
}

void append_name(std::string& out, std::string_view name) {
  print_string(out, name);
  out += " : ";
}

Outcome convert(CallContext& context, TypeId type, void* result, const void* const* arguments) {
  return catching(context, [&] {
    std::string text;
    append_datum(text, type, arguments[0], zone_of(type, arguments));
    return store(result, keep_text(context, text));
  });
}

template <TypeId kType>
Outcome to_json(CallContext& context, void* result, const void* const* arguments) noexcept {
  return convert(context, kType, result, arguments);
}

Json build_array(CallContext& context, const AnyValues& values) {
  std::string text = "[";
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ", ";
    append_datum(text, values.type(i), values[i], values.time_zone);
  }
  return {keep_text(context, text + ']')};
}

Json build_object(CallContext& context, const AnyValues& values) {
  const std::vector<std::string_view> names = member_names(context, values);
  std::string text = "{";
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += ", ";
    append_name(text, names[i]);
    append_datum(text, values.type(2 * i + 1), values[2 * i + 1], values.time_zone);
  }
  return {keep_text(context, text + '}')};
}

Outcome collect_array(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& values = rows.columns[0];
    std::string text = "[";
    for (size_t row = 0; row < rows.size; ++row) {
      const bool starts_line = (is_array(values.type.id) || is_vector(values.type.id)) && values.at(row) != nullptr;
      for (int64_t i = 0; i < rows.weight(row); ++i) {
        if (row > 0 || i > 0) text += starts_line ? ", \n " : ", ";
        append_datum(text, values.type.id, values.at(row), zone_of(rows, 1));
      }
    }
    return store(result, keep_text(context, text + ']'));
  });
}

Outcome collect_object(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& values = rows.columns[1];
    const std::vector<std::string_view> names = member_names(context, rows);
    std::string text = "{ ";
    for (size_t row = 0; row < rows.size; ++row) {
      for (int64_t i = 0; i < rows.weight(row); ++i) {
        if (row > 0 || i > 0) text += ", ";
        append_name(text, names[row]);
        append_datum(text, values.type.id, values.at(row), zone_of(rows, 2));
      }
    }
    return store(result, keep_text(context, text + " }"));
  });
}

Json from_jsonb(CallContext& context, const Jsonb& document) {
  std::string text;
  print(text, Node(document));
  return {keep_text(context, text)};
}

Jsonb to_jsonb(CallContext& context, const Json& document) { return parse(context, document.view()); }

template <auto F>
void add_throwing_cast(Registry& registry) {
  registry.add_cast(CastContext::Assignment, ThunkOf<F>::signature(ThunkOf<F>::call_catching, true));
}

}  // namespace
}  // namespace json

void register_textual_json_building(Registry& registry) {
  json::add_throwing_cast<json::from_jsonb>(registry);
  json::add_throwing_cast<json::to_jsonb>(registry);
  registry.add_throwing<json::build_array>("json_build_array");
  registry.add_throwing<json::build_object>("json_build_object");
  json::add_aggregates(registry, TypeId::Json, json::collect_array, json::collect_object);
  for_each_scalar_type([&]<TypeId kType>() {
    json::add_conversion(registry, "to_json", kType, TypeId::Json, json::to_json<kType>);
    for (const std::string_view name : {"to_json", "array_to_json"}) {
      json::add_conversion(registry, name, array_of(kType), TypeId::Json, json::to_json<array_of(kType)>);
    }
  });
}

}  // namespace freshet::functions
