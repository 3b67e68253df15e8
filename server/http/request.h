#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/refusal.h"

namespace freshet::http {

/// An item of a query string, decoded.
struct Parameter {
  std::string name;                  ///< In lower case.
  std::optional<std::string> value;  ///< None if it has no equals sign.
};

/// All of a request but its body.
struct Request {
  std::string method;
  std::string path;   ///< Not decoded.
  std::string query;  ///< Not decoded, and without the question mark.
  Headers headers;    ///< Their names are in lower case.
  bool is_http_1_1 = true;
  bool keep_alive = false;
  std::optional<uint64_t> content_length;

  /// Throws if the header is repeated, since a proxy might have gone by the other one.
  std::optional<std::string_view> header(std::string_view name) const;

  /// The items of a header that is a list with commas, from all its lines.
  std::vector<std::string_view> header_items(std::string_view name) const;

  /// The Content-Type in lower case and without parameters, or empty.
  std::string media_type() const;

  /// Throws if the Content-Type names a charset that is not UTF-8.
  void check_charset() const;

  /// Throws if one is repeated.
  std::vector<Parameter> parameters() const;
};

/// Throws unless the escapes are well formed and the result is UTF-8 with no zero byte.
std::string percent_decode(std::string_view text);

/// The parts between separators, without the blanks around them, and without those that are then empty.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace freshet::http
