#pragma once

// Keeps passwords out of logs and messages. The text need not be valid SQL.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

/// Where the first password may start. All the rest is secret too, since a password that is quoted wrongly may end
/// anywhere.
std::optional<size_t> find_secret(std::string_view sql);

/// The text with asterisks in place of its secret part.
std::string without_secrets(std::string_view sql);

/// A valid CREATE with asterisks in place of the secret parts of its connector's options. It is still valid.
std::string with_secret_options_hidden(std::string_view sql);

}  // namespace freshet
