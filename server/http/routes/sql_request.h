#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/value.h"

namespace freshet::http {

/// The body of POST /v1/sql: SQL, or {"sql": "...", "params": [...]}. No SQL starts with a brace, so the Content-Type
/// does not matter.
class SqlRequest {
 public:
  explicit SqlRequest(std::string body);

  const std::string& sql() const { return sql_; }
  bool has_parameters() const;

  /// The parameters in the text forms of these types. Throws unless there is one for each.
  std::vector<std::optional<std::string>> arguments(std::span<const TypeId> types) const;

 private:
  std::string sql_;
  Value document_;  // Of type jsonb, which keeps every digit of a number. NULL for plain SQL.
};

}  // namespace freshet::http
