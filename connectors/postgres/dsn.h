#pragma once

#include <string>

namespace freshet::postgres {

/// Throws unless libpq can read the connection string, and reads no part of a password as something else, which its
/// errors would then show.
void check_dsn(const std::string& dsn);

}  // namespace freshet::postgres
