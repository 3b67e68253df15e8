// Documents made of SQL values: to_jsonb, the builders and the aggregates.

#include <vector>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/builder.h"
#include "functions/scanner.h"
#include "functions/text_form.h"

namespace freshet::functions {
namespace json {
namespace {

/// A value's text in JSON, where timestamps follow ISO 8601.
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

void add_datum(Builder& builder, TypeId type, const void* datum, std::string_view zone) {
  using enum TypeId;
  if (datum == nullptr) return builder.add_null();
  if (type == Bool) return builder.add_boolean(load<bool>(datum));
  if (type == Text || type == Varchar) return builder.add_string(load<std::string_view>(datum));
  if (type == Jsonb) return builder.add(Node(load<functions::Jsonb>(datum)));
  if (is_array(type)) {
    const auto array = load<Array>(datum);
    const ArrayView elements(array);
    builder.open(Kind::Array, elements.size());
    for (size_t i = 0; i < elements.size(); ++i) add_datum(builder, element_of(type), elements[i].data(), zone);
    return builder.close();
  }
  const std::string text = scalar_text(type, datum, zone);
  const bool is_finite_number = type >= Int16 && type <= Numeric && is_digit(text.back());
  is_finite_number ? builder.add_number(Number::parse(text)) : builder.add_string(text);
}

/// Lies in the datum or in the arena.
std::string_view name_text(CallContext& context, TypeId type, const void* datum, std::string_view zone) {
  if (type == TypeId::Text || type == TypeId::Varchar) return load<std::string_view>(datum);
  if (Type(type).layout() == Layout::Composite) {
    throw Error(sqlstate::kInvalidParameterValue, "key value must be scalar, not array, composite, or json");
  }
  const std::string text = scalar_text(type, datum, zone);
  char* const kept = context.arena->allocate(text.size());
  return {kept, text.copy(kept, text.size())};
}

template <TypeId kType>
Outcome to_jsonb(CallContext& context, void* result, const void* const* arguments) noexcept {
  return catching(context, [&] {
    Builder builder;
    add_datum(builder, kType, arguments[0], depends_on_time_zone(kType) ? load<std::string_view>(arguments[1]) : "UTC");
    return store(result, builder.finish(context));
  });
}

template <TypeId kType>
void add_to_jsonb(Registry& registry) {
  const std::array parameters{kType, TypeId::Text};
  const bool zoned = depends_on_time_zone(kType);
  const Signature signature{std::span(parameters).first(zoned ? 2 : 1), {TypeId::Jsonb, true}, to_jsonb<kType>};
  if (Registry::Entry entry = registry.add("to_jsonb", signature); zoned) entry.zoned();
}

Jsonb build_array(CallContext& context, const AnyValues& values) {
  Builder builder;
  builder.open(Kind::Array, values.size());
  for (size_t i = 0; i < values.size(); ++i) add_datum(builder, values.type(i), values[i], values.time_zone);
  builder.close();
  return builder.finish(context);
}

Jsonb build_object(CallContext& context, const AnyValues& values) {
  if (values.size() % 2 != 0) {
    throw Error(sqlstate::kInvalidParameterValue, "argument list must have even number of elements")
        .with_hint("jsonb_build_object takes a key, then its value, and so on.");
  }
  std::vector<std::string_view> keys;
  for (size_t i = 0; i < values.size(); i += 2) {
    if (values[i] == nullptr) {
      throw Error(sqlstate::kInvalidParameterValue, "argument " + std::to_string(i + 1) + ": key must not be null");
    }
    keys.push_back(name_text(context, values.type(i), values[i], values.time_zone));
  }
  Builder builder;
  builder.add_object(
      keys, [&](size_t i) { add_datum(builder, values.type(2 * i + 1), values[2 * i + 1], values.time_zone); });
  return builder.finish(context);
}

/// The zone that follows an aggregate's `arity` arguments, if it is zoned.
std::string_view zone_of(const Batch& rows, size_t arity) {
  return rows.columns.size() > arity ? load<std::string_view>(rows.columns[arity].at(0)) : "UTC";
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
        add_datum(builder, values.type.id, values.at(row), zone_of(rows, 1));
    }
    builder.close();
    return store(result, builder.finish(context));
  });
}

Outcome collect_object(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& names = rows.columns[0];
    const Column& values = rows.columns[1];
    std::vector<std::string_view> keys;
    for (size_t row = 0; row < rows.size; ++row) {
      if (names.at(row) == nullptr) throw Error(sqlstate::kInvalidParameterValue, "field name must not be null");
      keys.push_back(name_text(context, names.type.id, names.at(row), zone_of(rows, 2)));
    }
    Builder builder;
    builder.add_object(keys, [&](size_t row) { add_datum(builder, values.type.id, values.at(row), zone_of(rows, 2)); });
    return store(result, builder.finish(context));
  });
}

void add_aggregates(Registry& registry, TypeId value) {
  registry.add_collector({"jsonb_agg", {value}, TypeId::Jsonb, collect_array, depends_on_time_zone(value)});
  for (const TypeId name : kScalarTypes) {
    const bool zoned = depends_on_time_zone(name) || depends_on_time_zone(value);
    registry.add_collector({"jsonb_object_agg", {name, value}, TypeId::Jsonb, collect_object, zoned});
  }
}

}  // namespace
}  // namespace json

void register_json_from_sql(Registry& registry) {
  registry.add_throwing<json::build_array>("jsonb_build_array");
  registry.add_throwing<json::build_object>("jsonb_build_object");
  for_each_scalar_type([&]<TypeId kType>() {
    json::add_to_jsonb<kType>(registry);
    json::add_to_jsonb<array_of(kType)>(registry);
    json::add_aggregates(registry, kType);
    json::add_aggregates(registry, array_of(kType));
  });
}

}  // namespace freshet::functions
