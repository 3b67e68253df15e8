// Documents made of SQL values: to_jsonb, the builders and the aggregates.

#include <vector>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/builder.h"
#include "functions/json/json_text.h"
#include "functions/json/sql_values.h"

namespace freshet::functions {
namespace json {
namespace {

void add_datum(CallContext& context, Builder& builder, TypeId type, const void* datum, std::string_view zone) {
  using enum TypeId;
  if (datum == nullptr) return builder.add_null();
  if (type == Bool) return builder.add_boolean(load<bool>(datum));
  if (is_string(type)) return builder.add_string(load<std::string_view>(datum));
  if (type == Jsonb) return builder.add(Node(load<functions::Jsonb>(datum)));
  if (type == Json) {
    const functions::Jsonb document = parse(context, load<std::string_view>(datum));
    return builder.add(Node(document));
  }
  if (is_array(type) || is_vector(type)) {
    const auto array = load<Array>(datum);
    const ArrayView elements(array);
    builder.open(Kind::Array, elements.size());
    for (size_t i = 0; i < elements.size(); ++i)
      add_datum(context, builder, elements.element_type(), elements[i].data(), zone);
    return builder.close();
  }
  const std::string text = scalar_text(type, datum, zone);
  is_finite_number(type, text) ? builder.add_number(Number::parse(text)) : builder.add_string(text);
}

Outcome convert(CallContext& context, TypeId type, void* result, const void* const* arguments) {
  return catching(context, [&] {
    Builder builder;
    add_datum(context, builder, type, arguments[0], zone_of(type, arguments));
    return store(result, builder.finish(context));
  });
}

template <TypeId kType>
Outcome to_jsonb(CallContext& context, void* result, const void* const* arguments) noexcept {
  return convert(context, kType, result, arguments);
}

Jsonb build_array(CallContext& context, const AnyValues& values) {
  Builder builder;
  builder.open(Kind::Array, values.size());
  for (size_t i = 0; i < values.size(); ++i) add_datum(context, builder, values.type(i), values[i], values.time_zone);
  builder.close();
  return builder.finish(context);
}

Jsonb build_object(CallContext& context, const AnyValues& values) {
  const std::vector<std::string_view> keys = member_names(context, values);
  Builder builder;
  builder.add_object(keys, [&](size_t i) {
    add_datum(context, builder, values.type(2 * i + 1), values[2 * i + 1], values.time_zone);
  });
  return builder.finish(context);
}

Outcome collect_array(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& values = rows.columns[0];
    size_t count = 0;
    for (size_t row = 0; row < rows.size; ++row) count += static_cast<size_t>(rows.weight(row));
    Builder builder;
    builder.open(Kind::Array, count);
    for (size_t row = 0; row < rows.size; ++row) {
      for (int64_t i = 0; i < rows.weight(row); ++i)
        add_datum(context, builder, values.type.id, values.at(row), zone_of(rows, 1));
    }
    builder.close();
    return store(result, builder.finish(context));
  });
}

Outcome collect_object(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& values = rows.columns[1];
    const std::vector<std::string_view> keys = member_names(context, rows);
    Builder builder;
    builder.add_object(
        keys, [&](size_t row) { add_datum(context, builder, values.type.id, values.at(row), zone_of(rows, 2)); });
    return store(result, builder.finish(context));
  });
}

}  // namespace
}  // namespace json

void register_json_from_sql(Registry& registry) {
  registry.add_throwing<json::build_array>("jsonb_build_array");
  registry.add_throwing<json::build_object>("jsonb_build_object");
  json::add_aggregates(registry, TypeId::Jsonb, json::collect_array, json::collect_object);
  for_each_scalar_type([&]<TypeId kType>() {
    json::add_conversion(registry, "to_jsonb", kType, TypeId::Jsonb, json::to_jsonb<kType>);
    json::add_conversion(registry, "to_jsonb", array_of(kType), TypeId::Jsonb, json::to_jsonb<array_of(kType)>);
  });
}

}  // namespace freshet::functions
