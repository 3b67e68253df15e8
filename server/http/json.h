#pragma once

// The JSON that all routes share. Each function appends one value to `out`.

#include <span>
#include <string>
#include <string_view>

#include "engine/client.h"

namespace freshet::http {

/// Bytes that are not UTF-8, as a message may quote from a request, become U+FFFD.
void append_string(std::string& out, std::string_view text);

/// If the error has a place in `sql`, that is given in characters from 1, as PostgreSQL does.
void append_error(std::string& out, const Error& error, std::string_view sql = {});

void append_notice(std::string& out, const Notice& notice);
void append_columns(std::string& out, std::span<const ResultColumn> columns);

/// Comes before each element of an array that `out` has opened.
inline void begin_element(std::string& out) {
  if (!out.ends_with('[')) out += ',';
}

}  // namespace freshet::http
