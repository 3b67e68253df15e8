#include "functions/text_form.h"

#include "functions/arrays/array_text.h"
#include "functions/arrays/vectors.h"
#include "functions/builtins.h"
#include "functions/bytes/byte_text.h"
#include "functions/failures.h"
#include "functions/identifiers/identifier_text.h"
#include "functions/json/json_text.h"
#include "functions/number_text.h"
#include "functions/text.h"
#include "functions/text/padded.h"
#include "functions/time/temporal_text.h"

namespace freshet {
namespace functions {
namespace {

Result<std::string_view> parse_text(CallContext& context, std::string_view text, int32_t length) {
  if (text.size() > String::kMaxSize) return out_of_range(context, TypeId::Text);
  return fit_text(context, text, length);
}

/// The text that a cast gives, which for a boolean and a bpchar is not what they print. Lies in the datum or the arena.
Result<std::string_view> text_for_cast(CallContext& context, TypeId type, const void* datum, std::string_view zone) {
  if (is_string(type)) return load<std::string_view>(datum);
  if (type == TypeId::Bpchar) return static_cast<const Composite*>(datum)->key();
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

Outcome convert_through_text(CallContext& context, TypeId from, TypeId to, void* result, const void* const* arguments) {
  const bool zoned = depends_on_time_zone(from) || depends_on_time_zone(to);
  const std::string_view zone = zoned ? load<std::string_view>(arguments[1]) : "UTC";
  const Result<std::string_view> text = text_for_cast(context, from, arguments[0], zone);
  return text.failed() ? text.outcome : parse_datum(context, to, text.value, result, zone);
}

template <TypeId kFrom, TypeId kTo>
Outcome cast_through_text(CallContext& context, void* result, const void* const* arguments) noexcept {
  return convert_through_text(context, kFrom, kTo, result, arguments);
}

CastContext text_cast_context(TypeId from, TypeId to) {
  if (from == TypeId::Name) {
    if (to == TypeId::Text) return CastContext::Implicit;
    return is_textual(to) ? CastContext::Assignment : CastContext::Explicit;
  }
  if ((is_textual(from) && is_textual(to)) || (from == TypeId::Char && to == TypeId::Text))
    return CastContext::Implicit;
  return is_textual(to) || to == TypeId::Char ? CastContext::Assignment : CastContext::Explicit;
}

String same_text(String text) { return text; }

void add_text_cast(Registry& registry, TypeId from, TypeId to, ScalarCall call) {
  // The catalog, which can look up names, has the casts into references.
  if (from == to || is_reference(to)) return;
  const bool changes_nothing = is_string(from) && (to == TypeId::Text || to == TypeId::Varchar);
  const bool can_fail = !(is_textual(from) || from == TypeId::Char) || !is_string(to);
  const bool zoned = depends_on_time_zone(from) || depends_on_time_zone(to);
  const std::array parameters{from, TypeId::Text};
  const Signature signature{
      std::span(parameters).first(zoned ? 2 : 1), {to, can_fail}, changes_nothing ? ThunkOf<same_text>::call : call};
  if (Registry::Entry entry = registry.add_cast(text_cast_context(from, to), signature); zoned) entry.zoned();
}

/// Varchar shares the code of Text, and so does Name as an argument.
template <TypeId kType>
void add_text_casts(Registry& registry) {
  using enum TypeId;
  add_text_cast(registry, kType, Text, cast_through_text<kType, Text>);
  add_text_cast(registry, kType, Varchar, cast_through_text<kType, Text>);
  add_text_cast(registry, kType, Name, cast_through_text<kType, Name>);
  add_text_cast(registry, kType, Bpchar, cast_through_text<kType, Bpchar>);
  if (is_textual(kType)) return;
  for (const TypeId text : {Text, Varchar, Name}) add_text_cast(registry, text, kType, cast_through_text<Text, kType>);
  add_text_cast(registry, Bpchar, kType, cast_through_text<Bpchar, kType>);
}

/// The types whose readers throw.
Outcome parse_bytes(CallContext& context, Type type, std::string_view text, void* datum, std::string_view time_zone) {
  if (is_array(type.id)) return store(datum, parse_array(context, type, text, time_zone));
  if (is_vector(type.id)) return store(datum, parse_vector(context, type.id, text));
  if (is_reference(type.id)) return store(datum, parse_reference(context, type.id, text));
  if (type.id == TypeId::Bytea) return store(datum, parse_bytea(context, text));
  if (type.id == TypeId::Uuid) return store(datum, parse_uuid(context, text));
  if (type.id == TypeId::Jsonb) return store(datum, json::parse(context, text));
  json::validate(text);
  return store(datum, parse_text(context, text, Type::kUnconstrained));
}

}  // namespace

void register_text_casts(Registry& registry) {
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
    case TypeId::Bpchar:
      return store(datum, pad_text(context, text, type.precision));
    case TypeId::Name:
      return store(datum, clip_name(text));
    case TypeId::Char:
      return store(datum, parse_char(text));
    case TypeId::Oid:
      return store(datum, parse_oid(context, text));
    case TypeId::Void:
      return store(datum, Void());
    default:
      return catching(context, [&] { return parse_bytes(context, type, text, datum, time_zone); });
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

char* print_plain(char* out, TypeId type, const void* datum, std::string_view time_zone) {
  using namespace functions;
  switch (type) {
    case TypeId::Bool:
      return print(out, load<bool>(datum));
    case TypeId::Int16:
      return print(out, int64_t{load<int16_t>(datum)});
    case TypeId::Int32:
      return print(out, int64_t{load<int32_t>(datum)});
    case TypeId::Int64:
    case TypeId::Oid:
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
  } else if (type.id == TypeId::Bpchar) {
    out += load<Bpchar>(datum).contents();
  } else if (type.id == TypeId::Char) {
    print_char(out, load<Char>(datum));
  } else if (is_reference(type.id)) {
    out += load<Reference>(datum).name();
  } else if (is_vector(type.id)) {
    print_vector(out, load<Array>(datum));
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
