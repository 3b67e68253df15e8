#include "server/http/json.h"

#include <fmt/core.h>

#include "common/utf8.h"
#include "formats/json/json_writer.h"

namespace freshet::http {
namespace {

/// Leaves out a member that is empty.
void append_member(std::string& out, std::string_view name, std::string_view text) {
  if (text.empty()) return;
  out += fmt::format(R"({}"{}":)", out.ends_with('{') ? "" : ",", name);
  append_string(out, text);
}

}  // namespace

void append_string(std::string& out, std::string_view text) {
  std::string valid;
  while (const auto invalid = find_invalid_utf8(text)) {
    valid.append(text.substr(0, *invalid)).append("\uFFFD");
    text.remove_prefix(*invalid + 1);
  }
  append_json_string(out, valid.append(text));
}

void append_error(std::string& out, const Error& error, std::string_view sql) {
  out += '{';
  append_member(out, "code", error.code);
  append_member(out, "message", error.message);
  append_member(out, "detail", error.detail);
  append_member(out, "hint", error.hint);
  append_member(out, "context", error.context);
  if (error.position && !sql.empty()) {
    out += fmt::format(R"(,"position":{})", count_characters(sql.substr(0, *error.position)) + 1);
  }
  out += '}';
}

void append_notice(std::string& out, const Notice& notice) {
  out += '{';
  append_member(out, "severity", notice.severity == Notice::Severity::Warning ? "WARNING" : "NOTICE");
  append_member(out, "code", notice.code);
  append_member(out, "message", notice.message);
  append_member(out, "hint", notice.hint);
  out += '}';
}

void append_columns(std::string& out, std::span<const ResultColumn> columns) {
  out += '[';
  for (const ResultColumn& column : columns) {
    begin_element(out);
    out += '{';
    append_member(out, "name", column.name);
    append_member(out, "type", column.type.name());
    out += '}';
  }
  out += ']';
}

}  // namespace freshet::http
