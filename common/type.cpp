#include "common/type.h"

#include <fmt/core.h>

#include "common/datum.h"

namespace freshet {

size_t Type::width() const {
  return with_layout(layout(), []<class T>() { return sizeof(T); });
}

std::string Type::name() const {
  if (is_array(id)) return Type(element_of(id), precision, scale).name() + "[]";
  const std::string modifier = precision == kUnconstrained ? ""
                               : id == TypeId::Numeric     ? fmt::format("({},{})", precision, scale)
                                                           : fmt::format("({})", precision);
  switch (id) {
    case TypeId::Bool:
      return "boolean";
    case TypeId::Int16:
      return "smallint";
    case TypeId::Int32:
      return "integer";
    case TypeId::Int64:
      return "bigint";
    case TypeId::Float32:
      return "real";
    case TypeId::Float64:
      return "double precision";
    case TypeId::Numeric:
      return "numeric" + modifier;
    case TypeId::Text:
      return "text";
    case TypeId::Varchar:
      return "character varying" + modifier;
    case TypeId::Date:
      return "date";
    case TypeId::Timestamp:
      return "timestamp" + modifier + " without time zone";
    case TypeId::TimestampTz:
      return "timestamp" + modifier + " with time zone";
    case TypeId::Interval:
      return "interval";
    case TypeId::Time:
      return "time" + modifier + " without time zone";
    case TypeId::Bytea:
      return "bytea";
    case TypeId::Uuid:
      return "uuid";
    case TypeId::Jsonb:
      return "jsonb";
    case TypeId::Unknown:
      break;
  }
  return "unknown";
}

}  // namespace freshet
