#pragma once

// Parts of a URL as SQL, quoted so that a name stays a name and a value a value.

#include <span>
#include <string>
#include <string_view>

#include "server/http/request.h"

namespace freshet::http {

/// Of NAME or SCHEMA.NAME in a path. The first dot that is not escaped parts the two.
std::string relation_in_sql(std::string_view tail);

/// Such as `"a", "b"`, of "a,b".
std::string names_in_sql(std::string_view list);

/// The name, and if there is a value, `separator` and that.
std::string option_in_sql(const Parameter& option, std::string_view separator);

/// Takes the parameter of that name out, and gives its value.
std::optional<std::string> take(std::vector<Parameter>& parameters, std::string_view name);

}  // namespace freshet::http
