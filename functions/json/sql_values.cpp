#include "functions/json/sql_values.h"

#include "functions/scanner.h"
#include "functions/text_form.h"

namespace freshet::functions::json {
namespace {

bool is_scalar(TypeId type) {
  return !is_array(type) && !is_vector(type) && type != TypeId::Json && type != TypeId::Jsonb;
}

std::string_view name_text(CallContext& context, TypeId type, const void* datum, std::string_view zone) {
  if (is_string(type)) return load<std::string_view>(datum);
  if (!is_scalar(type)) {
    throw Error(sqlstate::kInvalidParameterValue, "key value must be scalar, not array, composite, or json");
  }
  const std::string text = scalar_text(type, datum, zone);
  char* const kept = context.arena->allocate(text.size());
  return {kept, text.copy(kept, text.size())};
}

}  // namespace

std::string scalar_text(TypeId type, const void* datum, std::string_view zone) {
  if (type == TypeId::Bool) return load<bool>(datum) ? "true" : "false";
  std::string text;
  append_text(text, type, datum, zone);
  const size_t space = text.find(' ');
  if ((type != TypeId::Timestamp && type != TypeId::TimestampTz) || space == std::string::npos) return text;
  text[space] = 'T';
  const size_t offset = text.find_first_of("+-", space);
  if (offset != std::string::npos && text[offset + 3] != ':') text.insert(offset + 3, ":00");
  return text;
}

bool is_finite_number(TypeId type, std::string_view text) { return is_number(type) && is_digit(text.back()); }

std::vector<std::string_view> member_names(CallContext& context, const AnyValues& values) {
  if (values.size() % 2 != 0) {
    throw Error(sqlstate::kInvalidParameterValue, "argument list must have even number of elements")
        .with_hint("The arguments are a key, then its value, and so on.");
  }
  std::vector<std::string_view> names;
  for (size_t i = 0; i < values.size(); i += 2) {
    if (values[i] == nullptr) {
      throw Error(sqlstate::kInvalidParameterValue, "argument " + std::to_string(i + 1) + ": key must not be null");
    }
    names.push_back(name_text(context, values.type(i), values[i], values.time_zone));
  }
  return names;
}

std::vector<std::string_view> member_names(CallContext& context, const Batch& rows) {
  const Column& column = rows.columns[0];
  std::vector<std::string_view> names;
  for (size_t row = 0; row < rows.size; ++row) {
    if (column.at(row) == nullptr) throw Error(sqlstate::kInvalidParameterValue, "field name must not be null");
    names.push_back(name_text(context, column.type.id, column.at(row), zone_of(rows, 2)));
  }
  return names;
}

std::string_view zone_of(const Batch& rows, size_t arity) {
  return rows.columns.size() > arity ? load<std::string_view>(rows.columns[arity].at(0)) : "UTC";
}

std::string_view zone_of(TypeId type, const void* const* arguments) {
  return depends_on_time_zone(type) ? load<std::string_view>(arguments[1]) : "UTC";
}

void add_conversion(Registry& registry, std::string_view name, TypeId from, TypeId to, ScalarCall call) {
  const std::array parameters{from, TypeId::Text};
  const bool zoned = depends_on_time_zone(from);
  Registry::Entry entry = registry.add(name, {std::span(parameters).first(zoned ? 2 : 1), {to, true}, call});
  if (zoned) entry.zoned();
}

void add_aggregates(Registry& registry, TypeId result, decltype(Collector::finish) array,
                    decltype(Collector::finish) object) {
  const std::string prefix = Type(result).name();
  for (const TypeId element : kScalarTypes) {
    for (const TypeId value : {element, array_of(element)}) {
      if (value != as_parameter(value)) continue;  // It converts to Text.
      registry.add_collector({prefix + "_agg", {value}, result, array, depends_on_time_zone(value)});
      for (const TypeId name : kScalarTypes) {
        if (name != as_parameter(name)) continue;
        const bool zoned = depends_on_time_zone(name) || depends_on_time_zone(value);
        registry.add_collector({prefix + "_object_agg", {name, value}, result, object, zoned});
      }
    }
  }
}

}  // namespace freshet::functions::json
