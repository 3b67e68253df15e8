#include "server/http/routes/sql_request.h"

#include <fmt/core.h>

#include "common/utf8.h"
#include "functions/json/json_text.h"
#include "functions/text_form.h"
#include "server/http/refusal.h"

namespace freshet::http {
namespace {

namespace json = functions::json;

Error misshapen(std::string problem) {
  return bad_request(std::move(problem)).with_hint(R"(Send SQL as it is, or as {"sql": "SELECT $1", "params": [1]}.)");
}

json::Node root_of(const Value& document) { return json::Node(document.as<functions::Jsonb>()); }

std::string scalar_text(const json::Node& value) {
  if (value.kind() == json::Kind::String) return std::string(value.string());
  std::string text;
  json::print(text, value);
  return text;
}

std::string array_text(const json::Node& array) {
  std::string text = "{";
  for (size_t i = 0; i < array.size(); ++i) {
    if (i > 0) text += ',';
    if (array[i].kind() == json::Kind::Null) {
      text += "NULL";
      continue;
    }
    text += '"';
    for (const char c : scalar_text(array[i])) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    text += '"';
  }
  return text + '}';
}

}  // namespace

SqlRequest::SqlRequest(std::string body) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (body.starts_with(kByteOrderMark)) body.erase(0, kByteOrderMark.size());
  if (const auto invalid = find_invalid_utf8(body)) throw invalid_utf8(body, *invalid);
  if (const size_t first = body.find_first_not_of(" \t\r\n"); first == std::string::npos || body[first] != '{') {
    sql_ = std::move(body);
    return;
  }
  document_ = parse_value(TypeId::Jsonb, body);
  const json::Node root = root_of(document_);
  for (size_t i = 0; i < root.size(); ++i) {
    if (root.name(i) != "sql" && root.name(i) != "params")
      throw misshapen(fmt::format("unknown member \"{}\"", root.name(i)));
  }
  const auto sql = root.member("sql");
  if (!sql || sql->kind() != json::Kind::String) throw misshapen("the member \"sql\" must be a string");
  if (const auto given = root.member("params"); given && !given->is_array() && given->kind() != json::Kind::Null) {
    throw misshapen("the member \"params\" must be an array");
  }
  sql_ = sql->string();
}

bool SqlRequest::has_parameters() const {
  const auto given = document_.is_null() ? std::nullopt : root_of(document_).member("params");
  return given && given->size() > 0;
}

std::vector<std::optional<std::string>> SqlRequest::arguments(std::span<const TypeId> types) const {
  const json::Node given = root_of(document_).member("params").value();
  if (given.size() != types.size()) {
    throw bad_request(
        fmt::format("the request has {} parameters, but the statement takes {}", given.size(), types.size()));
  }
  std::vector<std::optional<std::string>> texts(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const json::Node value = given[i];
    if (value.kind() == json::Kind::Null) continue;
    texts[i] = is_array(types[i]) && value.is_array() ? array_text(value) : scalar_text(value);
  }
  return texts;
}

}  // namespace freshet::http
