#include "formats/typed/destination.h"

#include <fmt/format.h>

#include "functions/signature.h"
#include "functions/text_form.h"
#include "functions/throwing.h"

namespace freshet::typed {
namespace {

using enum TypeId;
using functions::load;

Element parse(CallContext& context, std::string_view text, Type to) {
  return make_datum(to, [&](void* datum) { functions::or_throw(context, parse_datum(context, to, text, datum)); });
}

/// For text that is about to go away.
Element parse_copy(CallContext& context, std::string_view text, Type to) {
  if (!holds_bytes(to.layout()) || to.id == Jsonb) return parse(context, text, to);
  return parse(context, functions::keep_text(context, text).view(), to);
}

bool fits_as_it_is(const Decimal& number, Type to) {
  return number.scale() == to.scale && std::max(number.digits(), -number.digits()) < power_of_ten(to.precision);
}

/// The conversions that need no text in between, for a type with no modifier.
std::optional<Element> convert_directly(const Scalar& scalar, TypeId to) {
  const void* datum = scalar.datum.data();
  if (scalar.type == to && to != Json) return scalar.datum;
  if (scalar.type == Text && (to == Varchar || to == Bytea)) return scalar.datum;
  if (is_timestamp(scalar.type) && is_timestamp(to)) return scalar.datum;
  if (scalar.type == Float32 && to == Float64) return Element(double{load<float>(datum)});
  if (scalar.type != Int64) return std::nullopt;
  const auto number = load<int64_t>(datum);
  if (to == Int16 && functions::fits<int16_t>(number)) return Element(static_cast<int16_t>(number));
  if (to == Int32 && functions::fits<int32_t>(number)) return Element(static_cast<int32_t>(number));
  if (to == Float64) return Element(static_cast<double>(number));
  return std::nullopt;
}

}  // namespace

bool Destination::allows(TypeId from) const {
  const TypeId to = type.id;
  if (from == to || from == Text || takes_json()) return true;
  if (is_number(from)) return is_number(to) || (is_temporal(to) && unit != TimeUnit::Undeclared);
  if (is_timestamp(to)) return is_timestamp(from) || from == Date;
  return (from == Bytea && to == Uuid) || (from == Uuid && to == Bytea);
}

Element Destination::convert(CallContext& context, const Scalar& scalar) const {
  const Type to = type;
  const void* datum = scalar.datum.data();
  if (datum == nullptr) return {};
  if (bytes != ByteSpelling::Native && scalar.type == Text && to.id == Bytea) {
    return string_scalar(Bytea, decode_spelled_bytes(load<std::string_view>(datum), bytes, *context.arena)).datum;
  }
  if (to.precision == Type::kUnconstrained) {
    if (const std::optional<Element> converted = convert_directly(scalar, to.id)) return *converted;
  }
  const TypeId from = scalar.type;
  if (!allows(from)) throw refusal(Type(from).name());

  if (from == Text || from == Json) return parse(context, load<std::string_view>(datum), to);
  if (from == Int64 && is_temporal(to.id)) return convert(context, time_scalar(to.id, load<int64_t>(datum), unit));
  if (is_number(from) && is_temporal(to.id)) {
    const auto count = load<Decimal>(Destination{Numeric}.convert(context, scalar).data());
    return make_datum(to, [&](void* result) { store_epoch(to, count, unit, result); });
  }
  if (from == Uuid && to.id == Bytea) return scalar.datum;
  if (from == Bytea && !is_json(to.id)) {
    return convert(context, string_scalar(to.id == Uuid ? Uuid : Text, load<std::string_view>(datum)));
  }

  std::string text;
  if (is_json(to.id)) {
    append_json(text, scalar);
  } else if (from == Numeric && is_integer(to.id)) {
    const Decimal whole = load<Decimal>(datum).trimmed();  // With a fraction left, it is refused rather than rounded.
    append_text(text, from, &whole);
  } else if (from == Numeric && to.id == Numeric && fits_as_it_is(load<Decimal>(datum), to)) {
    return scalar.datum;
  } else {
    append_text(text, from, datum);
  }
  return parse_copy(context, text, to);
}

Error Destination::refusal(std::string_view from) const {
  Error error(sqlstate::kDatatypeMismatch, fmt::format("{} cannot be read as {}", from, type.name()));
  if (is_temporal(element_of(type.id)) && unit == TimeUnit::Undeclared) {
    error.hint = "A plain number needs option \"timestamp_unit\", which says what it counts.";
  }
  return error;
}

}  // namespace freshet::typed
