#include "catalog/sql_function.h"

namespace freshet {

std::string SqlFunction::signature() const {
  std::string types;
  for (const Field& parameter : parameters) types += (types.empty() ? "" : ", ") + parameter.type.name();
  return name + "(" + types + ")";
}

}  // namespace freshet
