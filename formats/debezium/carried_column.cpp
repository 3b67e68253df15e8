#include "formats/debezium/carried_column.h"

#include <fmt/format.h>

#include "formats/debezium/spelled_bytes.h"
#include "formats/decoding.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

/// An hstore's is a map, which comes as JSON.
constexpr std::string_view kPlaceholderMap = R"({"__debezium_unavailable_value":"__debezium_unavailable_value"})";

/// The version 3 UUID of the placeholder's bytes, with no name space.
constexpr std::string_view kPlaceholderUuid = "b68a35a7-17ad-35b3-af2a-ae46edb4545a";

Type carrier_of(Type type) {
  using enum TypeId;
  const TypeId element = element_of(type.id);
  if (!is_string(element) && element != Bpchar && element != Json && element != Jsonb) return type;
  return is_array(type.id) ? array_of(Text) : Text;
}

std::optional<Value> placeholder_of(Type carrier) {
  using enum TypeId;
  const TypeId element = element_of(carrier.id);
  if (element == Text || element == Bytea) {
    return parse_value(carrier, is_array(carrier.id) ? fmt::format("{{{}}}", kDebeziumPlaceholder)
                                                     : std::string(kDebeziumPlaceholder));
  }
  if (carrier.id == array_of(Uuid)) return parse_value(carrier, fmt::format("{{{}}}", kPlaceholderUuid));
  if (!is_array(carrier.id) || element < Int16 || element > Float64) return std::nullopt;
  const std::vector<int> codes(kDebeziumPlaceholder.begin(), kDebeziumPlaceholder.end());
  return parse_value(carrier, fmt::format("{{{}}}", fmt::join(codes, ",")));
}

}  // namespace

CarriedColumn::CarriedColumn(Type type) : carrier_(carrier_of(type)), placeholder_(placeholder_of(carrier_)) {}

bool CarriedColumn::is_placeholder(const Column& carried, size_t row) const {
  if (!placeholder_ || carried.nulls[row] != 0) return false;
  const std::string_view value = carried.as<String>()[row].view();
  return value == placeholder_->as<String>().view() || (carrier_.id == TypeId::Text && value == kPlaceholderMap);
}

void CarriedColumn::deliver(const Column& carried, size_t row, const Column& to, size_t to_row, Arena& arena) const {
  if (to.type == carrier_ || carried.nulls[row] != 0) return copy_datum(carried, row, to, to_row);
  std::string text;
  append_text(text, carrier_, carried.at(row));
  to.set(to_row, parse_value(to.type, text).data(), arena);
}

}  // namespace freshet
