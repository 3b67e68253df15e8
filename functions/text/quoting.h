#pragma once

#include <string>
#include <string_view>

namespace freshet::functions {

/// Text as SQL would read it back. A name gets quotes only if it needs them in PostgreSQL.
std::string quote_identifier(std::string_view name);
std::string quote_literal(std::string_view text);

}  // namespace freshet::functions
