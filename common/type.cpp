#include "common/type.h"

#include <fmt/core.h>

#include "common/datum.h"
#include "common/postgres_type.h"

namespace freshet {

size_t Type::width() const {
  return with_layout(layout(), []<class T>() { return sizeof(T); });
}

std::string Type::name() const {
  if (is_array(id)) return Type(element_of(id), precision, scale).name() + "[]";
  std::string text(postgres_type(id).sql_name);
  if (precision == kUnconstrained) return text;
  const size_t zone_words = text.find(" with");
  return text.insert(zone_words == std::string::npos ? text.size() : zone_words,
                     id == TypeId::Numeric ? fmt::format("({},{})", precision, scale) : fmt::format("({})", precision));
}

Schema all_nullable(Schema schema) {
  for (Field& field : schema) field.nullable = true;
  return schema;
}

}  // namespace freshet
