#include "planner/expressions/type_names.h"

#include <algorithm>
#include <array>

#include "functions/registry.h"
#include "functions/text_form.h"
#include "planner/binder/context.h"

namespace freshet::planner {
namespace {

constexpr int32_t kMaxVarcharLength = 10'485'760;
constexpr int32_t kMaxTimestampPrecision = 6;

constexpr std::string_view kMissingTypes[] = {"bigserial", "bit",     "bpchar",      "char",     "cidr",   "inet",
                                              "money",     "name",    "oid",         "regclass", "serial", "serial2",
                                              "serial4",   "serial8", "smallserial", "timetz",   "varbit", "xml"};

Error invalid_modifier(const ast::TypeName& name, std::string_view message) {
  return error_at(name.position, sqlstate::kInvalidParameterValue, "{}", message);
}

Type numeric_type(const ast::TypeName& name) {
  if (name.modifiers.size() > 2) throw invalid_modifier(name, "invalid NUMERIC type modifier");
  const int32_t precision = name.modifiers[0];
  const int32_t scale = name.modifiers.size() == 2 ? name.modifiers[1] : 0;
  if (precision < 1) {
    throw invalid_modifier(
        name, fmt::format("NUMERIC precision {} must be between 1 and {}", precision, Decimal::kMaxDigits));
  }
  if (precision > Decimal::kMaxDigits || scale < 0 || scale > Decimal::kMaxScale) {
    throw unsupported(fmt::format("NUMERIC({},{})", precision, scale),
                      fmt::format("NUMERIC holds up to {} digits, with a scale from 0 to {}.", Decimal::kMaxDigits,
                                  Decimal::kMaxScale))
        .at(name.position);
  }
  return {TypeId::Numeric, precision, scale};
}

Type modified_type(TypeId id, const ast::TypeName& name) {
  if (id == TypeId::Numeric) return numeric_type(name);
  if (id == TypeId::Interval) {
    throw unsupported("INTERVAL with a precision", "Use INTERVAL, which keeps microseconds.").at(name.position);
  }
  const bool has_seconds = is_timestamp(id) || id == TypeId::Time;
  if (id != TypeId::Varchar && !has_seconds) {
    throw error_at(name.position, sqlstate::kSyntaxError, "type modifier is not allowed for type \"{}\"", name.name);
  }
  const int32_t modifier = name.modifiers[0];
  if (name.modifiers.size() > 1 || modifier < 0) throw invalid_modifier(name, "invalid type modifier");
  if (has_seconds) return {id, std::min(modifier, kMaxTimestampPrecision)};
  if (modifier == 0) throw invalid_modifier(name, "length for type varchar must be at least 1");
  if (modifier > kMaxVarcharLength) {
    throw invalid_modifier(name, fmt::format("length for type varchar cannot exceed {}", kMaxVarcharLength));
  }
  return {id, modifier};
}

bool is_bare_number(std::string_view text) {
  const size_t digits = text.find_first_not_of(" +-");
  const size_t end = text.find_first_not_of("0123456789.", digits);
  return digits != end && text.find_first_not_of(' ', end) == std::string_view::npos;
}

/// Says in words what the fields say of `text`.
std::string with_units(std::string_view text, ast::IntervalFields fields) {
  using enum ast::IntervalField;
  constexpr std::array kUnits = {"years", "months", "days", "hours", "minutes", "seconds"};
  if (is_bare_number(text)) return fmt::format("{} {}", text, kUnits.at(static_cast<size_t>(fields.last)));
  const size_t last_word = text.rfind(' ') + 1;
  if (fields.last == Hour && is_bare_number(text.substr(0, last_word)) && is_bare_number(text.substr(last_word))) {
    return fmt::format("{}days {} hours", text.substr(0, last_word), text.substr(last_word));
  }
  std::string result(text);
  if (fields.first == Minute && fields.last == Second && std::ranges::count(text, ':') == 1) {
    result.insert(result.find_last_not_of("0123456789", result.find(':') - 1) + 1, "0:");
  }
  return result;
}

}  // namespace

Type bind_type(const ast::TypeName& name) {
  if (name.array) {
    ast::TypeName element = name;
    element.array = false;
    Type type = bind_type(element);
    type.id = array_of(type.id);
    return type;
  }
  if (name.name == "json") throw unsupported("type json", "Use jsonb.").at(name.position);
  if (name.interval_fields) {
    throw unsupported("an INTERVAL type with fields", "Use plain INTERVAL. Fields are accepted after a literal.")
        .at(name.position);
  }
  if (const std::optional<TypeId> id = find_type(name.name))
    return name.modifiers.empty() ? *id : modified_type(*id, name);
  if (std::ranges::count(kMissingTypes, name.name) > 0) {
    throw unsupported("type " + (name.name == "bpchar" ? "character" : name.name),
                      "The types are boolean, smallint, integer, bigint, real, double precision, numeric, text, "
                      "varchar, bytea, uuid, jsonb, date, time, timestamp, timestamptz, interval, and arrays of these.")
        .at(name.position);
  }
  throw error_at(name.position, sqlstate::kUndefinedObject, "type \"{}\" does not exist", name.name);
}

Value read_interval(std::string_view text, ast::IntervalFields fields) {
  using enum ast::IntervalField;
  constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
  Interval value = parse_value(TypeId::Interval, with_units(text, fields)).as<Interval>();
  if (fields.last == Year) value.months -= value.months % 12;
  if (fields.last <= Month) value.days = 0;
  if (fields.last <= Day) value.micros = 0;
  if (fields.last == Hour) value.micros -= value.micros % (60 * kMicrosPerMinute);
  if (fields.last == Minute) value.micros -= value.micros % kMicrosPerMinute;
  return Value::of(TypeId::Interval, value);
}

}  // namespace freshet::planner
