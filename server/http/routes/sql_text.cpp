#include "server/http/routes/sql_text.h"

#include <algorithm>

#include "functions/text/quoting.h"

namespace freshet::http {
namespace {

/// Always in quotes, since we reserve some words that PostgreSQL does not.
std::string name_in_sql(std::string_view name) {
  std::string quoted = functions::quote_identifier(name);
  return quoted.starts_with('"') ? quoted : '"' + quoted + '"';
}

}  // namespace

std::string relation_in_sql(std::string_view tail) {
  const size_t dot = tail.find('.');
  if (dot == std::string_view::npos) return name_in_sql(percent_decode(tail));
  return name_in_sql(percent_decode(tail.substr(0, dot))) + '.' + name_in_sql(percent_decode(tail.substr(dot + 1)));
}

std::string names_in_sql(std::string_view list) {
  std::string sql;
  for (const std::string_view name : split(list, ',')) sql += (sql.empty() ? "" : ", ") + name_in_sql(name);
  if (sql.empty()) throw bad_request("a list of columns is empty");
  return sql;
}

std::string option_in_sql(const Parameter& option, std::string_view separator) {
  std::string sql = name_in_sql(option.name);
  if (option.value) sql.append(separator).append(functions::quote_literal(*option.value));
  return sql;
}

std::optional<std::string> take(std::vector<Parameter>& parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) return std::nullopt;
  std::string value = found->value.value_or("");
  parameters.erase(found);
  return value;
}

}  // namespace freshet::http
