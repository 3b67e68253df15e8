#include "functions/text_form.h"

#include "functions/arrays/array_text.h"
#include "functions/builtins.h"
#include "functions/bytes/byte_text.h"
#include "functions/failures.h"
#include "functions/json/json_text.h"
#include "functions/number_text.h"
#include "functions/text.h"
#include "functions/time/temporal_text.h"

namespace freshet {
namespace functions {
namespace {

Result<std::string_view> parse_text(CallContext& context, std::string_view text, int32_t length) {
  if (text.size() > String::kMaxSize) return out_of_range(context, TypeId::Text);
  return fit_text(context, text, length);
}

/// Prints a datum that holds no bytes.
char* print_plain(char* out, TypeId type, const void* datum, std::string_view time_zone) {
  switch (type) {
    case TypeId::Bool:
      return print(out, load<bool>(datum));
    case TypeId::Int16:
      return print(out, int64_t{load<int16_t>(datum)});
    case TypeId::Int32:
      return print(out, int64_t{load<int32_t>(datum)});
    case TypeId::Int64:
      return print(out, load<int64_t>(datum));
    case TypeId::Float32:
      return print(out, load<float>(datum));
    case TypeId::Float64:
      return print(out, load<double>(datum));
    case TypeId::Numeric:
      return print(out, load<Decimal>(datum));
    default:
      return print_temporal(out, type, datum, time_zone);
  }
}

template <TypeId kType>
std::string_view time_zone_argument(const void* const* arguments) {
  return depends_on_time_zone(kType) ? load<std::string_view>(arguments[1]) : "UTC";
}

template <TypeId kType>
Outcome cast_from_text(CallContext& context, void* result, const void* const* arguments) noexcept {
  const auto text = load<std::string_view>(arguments[0]);
  return parse_datum(context, kType, text, result, time_zone_argument<kType>(arguments));
}

Result<std::string_view> print_in_arena(CallContext& context, TypeId type, const void* datum, std::string_view zone) {
  if (type == TypeId::Bool) return std::string_view(load<bool>(datum) ? "true" : "false");
  if (!holds_bytes(Type(type).layout())) {
    char room[kMaxPrintedSize];
    return concatenate(context, {room, print_plain(room, type, datum, zone)}, {});
  }
  std::string text;
  const Outcome outcome = catching(context, [&] {
    append_text(text, type, datum, zone);
    return Outcome::Value;
  });
  return outcome == Outcome::Failed ? outcome : concatenate(context, text, {});
}

template <TypeId kType>
Outcome cast_to_text(CallContext& context, void* result, const void* const* arguments) noexcept {
  return store(result, print_in_arena(context, kType, arguments[0], time_zone_argument<kType>(arguments)));
}

void add_text_cast(Registry& registry, TypeId from, TypeId to, CastContext context, ScalarCall call) {
  const std::array parameters{from, TypeId::Text};
  const bool zoned = depends_on_time_zone(from) || depends_on_time_zone(to);
  Registry::Entry entry = registry.add_cast(context, {std::span(parameters).first(zoned ? 2 : 1), {to, true}, call});
  if (zoned) entry.zoned();
}

template <TypeId kType>
void add_text_casts(Registry& registry) {
  if (kType == TypeId::Text || kType == TypeId::Varchar) return;
  for (const TypeId text : {TypeId::Text, TypeId::Varchar}) {
    add_text_cast(registry, text, kType, CastContext::Explicit, cast_from_text<kType>);
    add_text_cast(registry, kType, text, CastContext::Assignment, cast_to_text<kType>);
  }
}

String same_text(String text) { return text; }

}  // namespace

void register_text_casts(Registry& registry) {
  for (const auto& [from, to] : {std::pair(TypeId::Text, TypeId::Varchar), std::pair(TypeId::Varchar, TypeId::Text)}) {
    registry.add_cast(CastContext::Implicit, {{&from, 1}, {to}, ThunkOf<same_text>::call});
  }
  for_each_scalar_type([&]<TypeId kType>() {
    add_text_casts<kType>(registry);
    add_text_casts<array_of(kType)>(registry);
  });
}

}  // namespace functions

Outcome parse_datum(CallContext& context, Type type, std::string_view text, void* datum,
                    std::string_view time_zone) noexcept {
  using namespace functions;
  switch (type.id) {
    case TypeId::Bool:
      return store(datum, parse_bool(context, text));
    case TypeId::Int16:
      return store(datum, parse_integer<int16_t>(context, text));
    case TypeId::Int32:
      return store(datum, parse_integer<int32_t>(context, text));
    case TypeId::Int64:
      return store(datum, parse_integer<int64_t>(context, text));
    case TypeId::Float32:
      return store(datum, parse_float<float>(context, text));
    case TypeId::Float64:
      return store(datum, parse_float<double>(context, text));
    case TypeId::Numeric:
      return store(datum, parse_decimal(context, text, type));
    case TypeId::Unknown:
    case TypeId::Text:
    case TypeId::Varchar:
      return store(datum, parse_text(context, text, type.precision));
    case TypeId::Date:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
    case TypeId::Interval:
      return parse_temporal(context, type, text, datum, time_zone);
    case TypeId::Bytea:
      return catching(context, [&] { return store(datum, parse_bytea(context, text)); });
    case TypeId::Uuid:
      return catching(context, [&] { return store(datum, parse_uuid(context, text)); });
    case TypeId::Jsonb:
      return catching(context, [&] { return store(datum, json::parse(context, text)); });
    default:
      return catching(context, [&] { return store(datum, parse_array(context, type, text, time_zone)); });
  }
}

Value parse_value(Type type, std::string_view text, std::string_view time_zone) {
  Arena arena;
  CallContext context{.arena = &arena};
  Decimal room;  // The widest datum.
  parse_datum(context, type, text, &room, time_zone);
  if (context.error) throw std::move(*context.error);
  return Value::copy_of(type, &room);
}

void append_text(std::string& out, Type type, const void* datum, std::string_view time_zone) {
  using namespace functions;
  if (!holds_bytes(type.layout())) {
    char room[kMaxPrintedSize];
    out.append(room, print_plain(room, type.id, datum, time_zone));
  } else if (type.id == TypeId::Bytea) {
    print_bytea(out, load<std::string_view>(datum));
  } else if (type.id == TypeId::Uuid) {
    print_uuid(out, load<std::string_view>(datum));
  } else if (type.id == TypeId::Jsonb) {
    json::print(out, json::Node(load<Jsonb>(datum)));
  } else if (is_array(type.id)) {
    print_array(out, load<Array>(datum), time_zone);
  } else {
    out += load<std::string_view>(datum);
  }
}

std::string to_text(const Value& value) {
  if (value.is_null()) return "null";
  std::string text;
  append_text(text, value.type(), value.data());
  return text;
}

}  // namespace freshet
