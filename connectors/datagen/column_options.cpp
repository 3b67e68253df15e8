#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "connectors/datagen/generator.h"
#include "formats/field_text.h"
#include "functions/text_form.h"

namespace freshet::datagen {
namespace {

constexpr int64_t kDefaultMax = 1000;
constexpr int kDefaultScale = 2;
constexpr int64_t kDefaultLength = 8;
constexpr int64_t kMaxLength = 65'536;

/// An option of a column, whether or not it was given.
struct Setting {
  std::string name;
  std::optional<std::string> text;
};

bool is_time(Type type) { return type.id == TypeId::Date || is_timestamp(type.id); }

Value parse(const Setting& setting, Type type, std::string_view text) {
  try {
    return parse_value(type, text);
  } catch (Error& error) {
    throw std::move(error).with_context(fmt::format("option \"{}\"", setting.name));
  }
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<Value> parse_list(const Setting& setting, const Field& field) {
  const CopyFormat csv{.kind = CopyFormat::Kind::Csv, .delimiter = ',', .null = ""};
  if (trimmed(*setting.text).empty()) throw bad_option(setting.name, "has no values");
  const std::string list = *setting.text + ',';
  std::vector<Value> values;
  Arena arena;
  bool quoted = false;
  for (size_t at = 0, start = 0; at < list.size(); ++at) {
    quoted ^= list[at] == '"';
    if (quoted || list[at] != ',') continue;
    const auto text = field_text(trimmed(std::string_view(list).substr(start, at - start)), csv, {}, arena);
    if (!text && !field.nullable) throw bad_option(setting.name, "has an empty value, but the column is NOT NULL");
    values.push_back(text ? parse(setting, field.type, *text) : Value(field.type));
    start = at + 1;
  }
  if (quoted) throw bad_option(setting.name, "has a double quote that is not closed");
  return values;
}

Error no_end_of_range(const Setting& setting) { return bad_option(setting.name, "is too large to end a range"); }

double float_of(const Setting& setting, const Value& value) {
  const double number = value.type().id == TypeId::Float32 ? value.as<float>() : value.as<double>();
  if (!std::isfinite(number)) throw bad_option(setting.name, "must be finite");
  return number;
}

/// The inverse of what whole_range() stores.
Int128 whole_of(const Setting& setting, const Value& value, int scale) {
  const Type type = value.type();
  if (type.id == TypeId::Numeric) {
    const int missing = scale - value.as<Decimal>().scale();
    const Int128 digits = value.as<Decimal>().digits();
    if (std::max(digits, -digits) >= power_of_ten(Decimal::kMaxDigits - missing)) throw no_end_of_range(setting);
    return digits * power_of_ten(missing);
  }
  if (type.id == TypeId::Interval) {
    const Int128 micros = value.as<Interval>().span();
    if (micros != static_cast<int64_t>(micros)) throw no_end_of_range(setting);
    return micros;
  }
  const int64_t number = type.width() == 2   ? value.as<int16_t>()
                         : type.width() == 4 ? value.as<int32_t>()
                                             : value.as<int64_t>();
  if (is_time(type) && (number == greatest_integer(type) || number == -greatest_integer(type) - 1)) {
    throw bad_option(setting.name, "must be finite");
  }
  return number;
}

Value default_max(Type type) {
  if (type.id == TypeId::Interval) return parse_value(type, "1 hour");
  if (type.id == TypeId::Time) return Value::of(type, kMicrosPerDay - resolution(type));
  if (type.id == TypeId::Numeric && type.precision >= 0 && type.precision - type.scale <= 3) {
    return Value::of(type, Decimal(power_of_ten(type.precision) - 1, type.scale));
  }
  return parse_value(type, std::to_string(kDefaultMax));
}

Generator range(uint64_t key, Type type, const Setting& min, const Setting& max) {
  if (is_time(type) && !(min.text && max.text)) {
    throw bad_option(min.text ? min.name : max.name, fmt::format("needs \"{}\" too", min.text ? max.name : min.name));
  }
  const Value least = parse(min, type, min.text.value_or(type.id == TypeId::Time ? "00:00" : "0"));
  const Value greatest = max.text ? parse(max, type, *max.text) : default_max(type);
  const auto in_order = [&](auto low, auto high) {
    if (low <= high) return;
    throw bad_option(min.name,
                     fmt::format("({}) is greater than \"{}\" ({})", to_text(least), max.name, to_text(greatest)));
  };
  if (is_float(type.id)) {
    in_order(float_of(min, least), float_of(max, greatest));
    return float_range(key, float_of(min, least), float_of(max, greatest));
  }
  int scale = 0;
  if (type.id == TypeId::Numeric) {
    scale = std::max(
        {type.precision >= 0 ? 0 : kDefaultScale, least.as<Decimal>().scale(), greatest.as<Decimal>().scale()});
  }
  in_order(whole_of(min, least, scale), whole_of(max, greatest, scale));
  return whole_range(key, whole_of(min, least, scale), whole_of(max, greatest, scale), scale);
}

}  // namespace

Generator configure_column(const Field& field, bool is_event_time, uint64_t seed, ConnectorOptions& options) {
  const Type type = field.type;
  const bool is_text = type.id == TypeId::Text || type.id == TypeId::Varchar;
  const bool is_ordered = !holds_bytes(type.layout()) && type.id != TypeId::Bool;

  std::string chosen;
  const auto take = [&](std::string_view suffix, bool fits, std::string_view partner = {}) {
    Setting setting{fmt::format("{}.{}", field.name, suffix)};
    setting.text = options.take(setting.name);
    if (!setting.text) return setting;
    if (is_event_time) throw bad_option(setting.name, "does not apply to the event time, which follows the clock");
    if (!fits) throw bad_option(setting.name, fmt::format("does not apply to a column of type {}", type.name()));
    if (!chosen.empty() && chosen != partner) {
      throw bad_option(setting.name, fmt::format("cannot be combined with \"{}\"", chosen));
    }
    chosen = setting.name;
    return setting;
  };
  const Setting min = take("min", is_ordered);
  const Setting max = take("max", is_ordered, min.name);
  const Setting first = take("sequence", is_integer(type.id));
  const Setting values = take("values", true);
  const Setting length = take("length", is_text);

  uint64_t key = scramble(seed);
  for (const char byte : field.name) key = scramble(key ^ static_cast<uint8_t>(byte));

  if (values.text) return one_of(key, parse_list(values, field));
  if (first.text) return sequence(type, static_cast<int64_t>(whole_of(first, parse(first, type, *first.text), 0)));
  if (is_text) {
    const int64_t longest = type.precision >= 0 ? std::min<int64_t>(type.precision, kMaxLength) : kMaxLength;
    return letters(
        key, length.text ? integer_option(length.name, *length.text, 0, longest) : std::min(kDefaultLength, longest));
  }
  if (type.id == TypeId::Uuid) return uuids(key);
  if (holds_bytes(type.layout())) {
    throw unsupported(fmt::format("generating random values of type {}", type.name()),
                      fmt::format("List the values to pick from in the option \"{}\".", values.name));
  }
  if (type.id == TypeId::Bool) return whole_range(key, 0, 1, 0);
  if (is_time(type) && chosen.empty()) return clock_time();
  return range(key, type, min, max);
}

}  // namespace freshet::datagen
